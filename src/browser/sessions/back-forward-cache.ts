import type { CdpClient, CdpMessage, Payload } from '../links/cdp.ts';

interface FrameTree {
  frame: { id: string; parentId?: string };
  childFrames?: FrameTree[];
}

/**
 * A page that comes back from the browser's cache does not announce its own site's frames again, and Playwright would
 * never know of them. They are announced here in its place.
 */
export function announceRestoredFrames(cdp: CdpClient, tell: (event: CdpMessage) => void): void {
  const contexts = new Map<string, CdpMessage>();
  const keyOf = (sessionId: string | undefined, id: number): string => `${sessionId} ${id}`;

  function announce(sessionId: string | undefined, { childFrames = [] }: FrameTree): void {
    for (const child of childFrames) {
      const { frame } = child;
      const say = (method: string, params: Payload): void => tell({ method, params, sessionId });
      say('Page.frameAttached', { frameId: frame.id, parentFrameId: frame.parentId });
      say('Page.frameNavigated', { frame, type: 'Navigation' });
      for (const event of contexts.values()) if (event.params.context.auxData?.frameId === frame.id) tell(event);
      announce(sessionId, child);
    }
  }

  cdp.listen((event) => {
    const { method, params, sessionId } = event;
    if (method === 'Runtime.executionContextCreated') contexts.set(keyOf(sessionId, params.context.id), event);
    if (method === 'Runtime.executionContextDestroyed') contexts.delete(keyOf(sessionId, params.executionContextId));
    if (method === 'Runtime.executionContextsCleared' || method === 'Target.detachedFromTarget')
      for (const [key, known] of contexts)
        if (known.sessionId === (params?.sessionId ?? sessionId)) contexts.delete(key);
    if (method === 'Page.frameNavigated' && params.type === 'BackForwardCacheRestore')
      cdp.relay(
        { method: 'Page.getFrameTree', sessionId },
        ({ result }) => result && announce(sessionId, result.frameTree),
      );
  });
}
