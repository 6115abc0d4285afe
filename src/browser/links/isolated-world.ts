import type { CdpClient } from './cdp-client.ts';
import type { ChatApi } from '../injected/chat/api.ts';
import { CHAT_GLOBAL } from '../injected/chat/types.ts';
import type { Send } from '../cdp-types.ts';

/** Attaches to a tab for as long as `work` takes. */
export async function withSession<Result>(
  cdp: CdpClient,
  targetId: string,
  work: (sessionId: string) => Promise<Result>,
): Promise<Result> {
  const sessionId = await cdp.attach(targetId);
  return work(sessionId).finally(() => cdp.tell('Target.detachFromTarget', { sessionId }));
}

/** Evaluates in an isolated world, which the page cannot see. The named world lasts as long as the document. */
export async function evaluateIsolated(send: Send, frameId: string, worldName: string, expression: string) {
  const { executionContextId: contextId } = await send('Page.createIsolatedWorld', { frameId, worldName });
  return send('Runtime.evaluate', { expression, contextId, returnByValue: true, awaitPromise: true });
}

/** An expression that calls the chat script. The result is in a list, to tell `undefined` from a missing script. */
export const chatScriptCall = (name: keyof ChatApi, args: unknown[]): string =>
  `globalThis.${CHAT_GLOBAL} && Promise.resolve(${CHAT_GLOBAL}.${name}(...${JSON.stringify(args)})).then((value) => [value])`;
