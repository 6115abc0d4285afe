import type { CdpClient } from './cdp.ts';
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

/**
 * Evaluates an expression in an isolated world, which the page cannot see. The world lasts, by its name, as long as the
 * document.
 */
export async function evaluateIsolated(send: Send, frameId: string, worldName: string, expression: string) {
  const { executionContextId: contextId } = await send('Page.createIsolatedWorld', { frameId, worldName });
  return send('Runtime.evaluate', { expression, contextId, returnByValue: true, awaitPromise: true });
}

/**
 * An expression that calls the chat script. It wraps the result in a list, to tell a missing script from a result of
 * undefined.
 */
export const chatScriptCall = (name: keyof ChatApi, args: unknown[]): string =>
  `globalThis.${CHAT_GLOBAL} && Promise.resolve(${CHAT_GLOBAL}.${name}(...${JSON.stringify(args)})).then((value) => [value])`;
