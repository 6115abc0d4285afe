import type { Protocol } from 'devtools-protocol';
import type { CdpEvent, Send } from '../../cdp-types.ts';
import type { CdpClient } from '../../links/cdp-client.ts';
import { allButServiceWorkers } from '../tab-proxy.ts';

interface Follower {
  /** Sets up one session. A new frame or worker does not start until this has been done. */
  cover(send: Send, isWorker: boolean): Promise<unknown>;
  receive?(event: CdpEvent): void;
}

export interface TabSessions {
  /** Settles when the tab, and all frames and workers that it had, are covered. An open dialog holds that up. */
  covered: Promise<void>;
  /** The sessions of the tab and of its cross-site frames and workers, each with whether it is a worker's. */
  sessions: Map<string, boolean>;
  detach: () => void;
}

/** Attaches to a tab, and to each cross-site frame and worker that it has or gets. */
export async function followTab(cdp: CdpClient, targetId: string, follower: Follower): Promise<TabSessions> {
  const root = await cdp.attach(targetId);
  const sessions = new Map<string, boolean>();
  const covering = new Set<Promise<unknown>>();

  function cover(sessionId: string, isWorker: boolean): Promise<unknown> {
    sessions.set(sessionId, isWorker);
    const send = cdp.sender(sessionId);
    // These are Playwright's own terms, since through the extension the first to ask sets them for all.
    const terms = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter: allButServiceWorkers };
    return Promise.all([follower.cover(send, isWorker), send('Target.setAutoAttach', terms)]);
  }

  function adopt({ sessionId, targetInfo }: Protocol.Target.AttachedToTargetEvent): void {
    // One that fails has gone. A paused frame answers some calls only once it runs, and takes them in order.
    const covered = cover(sessionId, targetInfo.type !== 'iframe').catch(() => {});
    cdp.tell('Runtime.runIfWaitingForDebugger', {}, sessionId);
    covering.add(covered);
    void covered.then(() => covering.delete(covered));
  }

  const stopListening = cdp.listen((event) => {
    const gone = event.method === 'Target.detachedFromTarget' ? event.params.sessionId : undefined;
    if (!sessions.has(gone ?? event.sessionId ?? '')) return;
    if (event.method === 'Target.attachedToTarget') adopt(event.params);
    if (gone === root) sessions.clear();
    else if (gone) sessions.delete(gone);
    follower.receive?.(event);
  });
  const covered = cover(root, false).then(async () => {
    while (covering.size > 0) await Promise.all(covering);
  });
  function detach(): void {
    stopListening();
    cdp.tell('Target.detachFromTarget', { sessionId: root });
  }
  return { covered, sessions, detach };
}

const urlsIn = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): string[] => [
  frame.url,
  ...childFrames.flatMap(urlsIn),
];

/** The addresses of all of a tab's frames. */
export async function frameUrlsOf(cdp: CdpClient, targetId: string): Promise<string[]> {
  const urls: string[] = [];
  const { covered, detach } = await followTab(cdp, targetId, {
    cover: async (send, isWorker) => isWorker || urls.push(...urlsIn((await send('Page.getFrameTree')).frameTree)),
  });
  await covered.finally(detach);
  return urls;
}
