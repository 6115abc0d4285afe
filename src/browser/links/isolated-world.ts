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

/** What makes an evaluation give its promise's value. */
export const FOR_VALUE = { returnByValue: true, awaitPromise: true } as const;

/** Evaluates in an isolated world, which the page cannot see. The named world lasts as long as the document. */
export async function evaluateIsolated(send: Send, frameId: string, worldName: string, expression: string) {
  const { executionContextId: contextId } = await send('Page.createIsolatedWorld', { frameId, worldName });
  return send('Runtime.evaluate', { expression, contextId, ...FOR_VALUE });
}

/** An isolated world of a tab's main frame. Where the session announces its context, that saves a call each time. */
export class IsolatedWorld {
  private uniqueContextId: string | undefined;

  constructor(
    private readonly cdp: CdpClient,
    private readonly target: { targetId: string; sessionId: string },
    private readonly name: string,
  ) {
    cdp.listen(({ method, params, sessionId }) => {
      if (sessionId !== target.sessionId) return;
      const isLeft = method === 'Page.frameNavigated' && params.frame.id === target.targetId;
      if (isLeft || method === 'Runtime.executionContextsCleared') this.uniqueContextId = undefined;
      const context = method === 'Runtime.executionContextCreated' ? params.context : undefined;
      if (context?.name === name && context.auxData?.frameId === target.targetId)
        this.uniqueContextId = context.uniqueId;
    });
  }

  async evaluate(expression: string): ReturnType<typeof evaluateIsolated> {
    const { uniqueContextId } = this;
    const send = this.cdp.sender(this.target.sessionId);
    if (!uniqueContextId) return evaluateIsolated(send, this.target.targetId, this.name, expression);
    let reply: Awaited<ReturnType<typeof evaluateIsolated>> | undefined;
    try {
      return (reply = await send('Runtime.evaluate', { expression, uniqueContextId, ...FOR_VALUE }));
    } finally {
      // The announced context may have gone, or lack our script. The next call then asks for the world by its name.
      const isEmpty = !reply || reply.result.type === 'undefined';
      if (isEmpty && this.uniqueContextId === uniqueContextId) this.uniqueContextId = undefined;
    }
  }
}

/** An expression that calls the chat script. The result is in a list, to tell `undefined` from a missing script. */
export const chatScriptCall = (name: keyof ChatApi, args: unknown[]): string =>
  `globalThis.${CHAT_GLOBAL} && Promise.resolve(${CHAT_GLOBAL}.${name}(...${JSON.stringify(args)})).then((value) => [value])`;
