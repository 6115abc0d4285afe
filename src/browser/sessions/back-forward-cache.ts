import type { Protocol } from 'devtools-protocol';
import type { CdpClient } from '../links/cdp-client.ts';
import type { CdpEvent } from '../cdp-types.ts';

/**
 * A page that comes back from the browser's cache does not announce its own site's frames again, and Playwright would
 * never know of them. They are announced here in its place.
 */
export function announceRestoredFrames(cdp: CdpClient, tell: (event: CdpEvent) => void): void {
  const contexts = new Map<string, CdpEvent<'Runtime.executionContextCreated'>>();
  const keyOf = (sessionId: string | undefined, id: number): string => `${sessionId} ${id}`;

  function announce(sessionId: string | undefined, { childFrames = [] }: Protocol.Page.FrameTree): void {
    for (const child of childFrames) {
      const { frame } = child;
      tell({ method: 'Page.frameAttached', params: { frameId: frame.id, parentFrameId: frame.parentId! }, sessionId });
      tell({ method: 'Page.frameNavigated', params: { frame, type: 'Navigation' }, sessionId });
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
        if (known.sessionId === (method === 'Target.detachedFromTarget' ? params.sessionId : sessionId))
          contexts.delete(key);
    if (method === 'Page.frameNavigated' && params.type === 'BackForwardCacheRestore')
      cdp.relay(
        { method: 'Page.getFrameTree', params: {}, sessionId },
        ({ result }) => result && announce(sessionId, result.frameTree),
      );
  });
}
