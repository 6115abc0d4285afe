import type { CdpClient } from './links/cdp-client.ts';

/** Holds each load of a tab's main frame, redirects too, until `allows` has passed it. A refused one is never sent. */
export async function guardNavigation(
  cdp: CdpClient,
  targetId: string,
  allows: (url: URL, isRedirect: boolean) => boolean,
): Promise<Disposable> {
  const sessionId = await cdp.attach(targetId);
  const stopListening = cdp.listen(({ method, params, sessionId: from }) => {
    if (method !== 'Fetch.requestPaused' || from !== sessionId) return;
    const { requestId, request, frameId, resourceType, redirectedRequestId } = params;
    const isOwnLoad = frameId === targetId && resourceType === 'Document';
    // An aborted load leaves the tab on its page, where any other failure would show an error page.
    if (isOwnLoad && !allows(new URL(request.url), redirectedRequestId !== undefined))
      cdp.tell('Fetch.failRequest', { requestId, errorReason: 'Aborted' }, sessionId);
    else cdp.tell('Fetch.continueRequest', { requestId }, sessionId);
  });
  const release = (): void => {
    stopListening();
    cdp.tell('Target.detachFromTarget', { sessionId });
  };
  await cdp.call('Fetch.enable', { patterns: [{ resourceType: 'Document' }] }, sessionId).catch((error: unknown) => {
    release();
    throw error;
  });
  return { [Symbol.dispose]: release };
}
