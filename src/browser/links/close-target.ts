import type { Link } from './link.ts';

const AGAIN_MS = 1000;

/** False if the browser refuses. Chrome forgets a close if the tab commits a navigation just then, so it is asked twice. */
export async function closeTarget({ cdp }: Link, targetId: string): Promise<boolean> {
  const { success } = await cdp.call('Target.closeTarget', { targetId });
  if (success) setTimeout(() => cdp.tell('Target.closeTarget', { targetId }), AGAIN_MS).unref();
  return success;
}
