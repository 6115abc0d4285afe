import { messageOf } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import type { CdpClient } from '../links/cdp.ts';

const RETRY_MS = 20;

/** The browser refuses some calls for the moment in which a tab is between two documents. */
export function onceActive<Result>(timeoutMs: number, call: () => Promise<Result>): Promise<Result> {
  const retryOn = (error: unknown): boolean => messageOf(error) === 'Not attached to an active page';
  return poll(call, { timeoutMs, intervalMs: RETRY_MS, until: () => true, retryOn });
}

/**
 * A hidden tab draws no frames and drops clicks. Emulated focus and a screencast that never sends a picture wake it,
 * for as long as the session lasts, without showing it. This is observed, not documented: a test guards it.
 */
export async function wake(cdp: CdpClient, sessionId: string, timeoutMs: number): Promise<void> {
  const screencast = { format: 'jpeg', quality: 1, maxWidth: 16, maxHeight: 16, everyNthFrame: 1_000_000 } as const;
  await Promise.all([
    cdp.call('Emulation.setFocusEmulationEnabled', { enabled: true }, sessionId, timeoutMs),
    onceActive(timeoutMs, () => cdp.call('Page.startScreencast', screencast, sessionId, timeoutMs)),
  ]);
}

/** Once a mouse move has been acknowledged, no earlier click is still on its way to the page. */
export async function drain(cdp: CdpClient, sessionId: string, timeoutMs: number): Promise<void> {
  await cdp.call('Input.dispatchMouseEvent', { type: 'mouseMoved', x: 1, y: 1 }, sessionId, timeoutMs);
  await cdp.call('Runtime.evaluate', { expression: '0' }, sessionId, timeoutMs);
}
