import type { Socket } from 'node:net';
import { writeLine } from '../../base/json-lines.ts';
import type { CdpEvent } from '../cdp-types.ts';
import type { CdpClient } from '../links/cdp-client.ts';

const FORWARDED = new Set<CdpEvent['method']>([
  'Browser.downloadWillBegin',
  'Browser.downloadProgress',
  'Target.targetCreated',
]);

/** Whether an event is one of the browser's own that the hub passes on, so that a tab's downloads can be followed. */
export const isDownloadEvent = ({ method, sessionId }: CdpEvent): boolean => !sessionId && FORWARDED.has(method);

/**
 * Turns on the browser's download events. The only call for that also takes over a context's downloads, so it is made
 * for a throw-away context: the events are then for all contexts, and the user's downloads are left as they are.
 */
async function enableEvents(cdp: CdpClient): Promise<void> {
  const { browserContextId } = await cdp.call('Target.createBrowserContext');
  cdp.tell('Target.setDiscoverTargets', { discover: true, filter: [{ type: 'page' }] });
  await cdp
    .call('Browser.setDownloadBehavior', { behavior: 'deny', browserContextId, eventsEnabled: true })
    .finally(() => cdp.tell('Target.disposeBrowserContext', { browserContextId }));
}

const enabled = new WeakMap<CdpClient, Promise<void>>();

/** Passes the browser's download events to a connection for as long as it lasts. */
export async function forwardDownloadEvents(socket: Socket, cdp: CdpClient): Promise<void> {
  // The extension refuses these calls, and sends the events unasked.
  if (!enabled.has(cdp))
    enabled.set(
      cdp,
      enableEvents(cdp).catch(() => {}),
    );
  await enabled.get(cdp);
  if (socket.destroyed) return;
  socket.once(
    'close',
    cdp.listen((event) => isDownloadEvent(event) && writeLine(socket, event)),
  );
}
