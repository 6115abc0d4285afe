import { messageOf } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import type { CdpClient } from '../links/cdp-client.ts';

const RETRY_MS = 20;

/** Makes a call, and retries it while the tab is between two documents, when the browser refuses some calls. */
export function onceActive<Result>(timeoutMs: number, call: () => Promise<Result>): Promise<Result> {
  const retryOn = (error: unknown): boolean => messageOf(error) === 'Not attached to an active page';
  return poll(call, { timeoutMs, intervalMs: RETRY_MS, until: () => true, retryOn });
}

/**
 * Wakes a hidden tab, which otherwise draws no frames and drops clicks. Emulated focus and a screencast that never
 * sends a frame do so for as long as the session lasts, without showing the tab. This is observed, not documented: a
 * test guards it.
 */
export async function wake(cdp: CdpClient, sessionId: string, timeoutMs: number): Promise<void> {
  const screencast = { format: 'jpeg', quality: 1, maxWidth: 16, maxHeight: 16, everyNthFrame: 1_000_000 } as const;
  await Promise.all([
    cdp.call('Emulation.setFocusEmulationEnabled', { enabled: true }, sessionId, timeoutMs),
    onceActive(timeoutMs, () => cdp.call('Page.startScreencast', screencast, sessionId, timeoutMs)),
  ]);
}

/** Waits until no earlier input is on its way to the page, which is so once a mouse move has been acknowledged. */
export async function drain(cdp: CdpClient, sessionId: string, timeoutMs: number): Promise<void> {
  await cdp.call('Input.dispatchMouseEvent', { type: 'mouseMoved', x: 1, y: 1 }, sessionId, timeoutMs);
  await cdp.call('Runtime.evaluate', { expression: '0' }, sessionId, timeoutMs);
}
