import type { Link } from './link.ts';

const AGAIN_MS = 1000;

/** Closes a tab; false if refused. It asks twice, since Chrome forgets a close if a navigation commits then. */
export async function closeTarget({ cdp }: Link, targetId: string): Promise<boolean> {
  const { success } = await cdp.call('Target.closeTarget', { targetId });
  if (success) setTimeout(() => cdp.tell('Target.closeTarget', { targetId }), AGAIN_MS).unref();
  return success;
}
