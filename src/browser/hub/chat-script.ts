import { readFileSync } from 'node:fs';
import { distPath } from '../../home/paths.ts';
import { TimeoutError } from '../../base/time.ts';
import { poll } from '../../base/poll.ts';
import type { Send } from '../cdp-types.ts';
import type { Link } from '../links/link.ts';
import type { ChatApi } from '../injected/chat/api.ts';
import { CHAT_GLOBAL, type ChatConfig } from '../injected/chat/types.ts';
import { chatScriptCall, evaluateIsolated } from '../links/isolated-world.ts';
import { wake } from './wake.ts';

export type ChatScriptCaller = <Name extends keyof ChatApi>(
  name: Name,
  ...args: Parameters<ChatApi[Name]>
) => Promise<Awaited<ReturnType<ChatApi[Name]>>>;

const RETRY_MS = 20;
/** The isolated world in which the chat script runs. */
export const CHAT_WORLD = 'surf';

let source: string | undefined;

/** The chat script, and its brief for one round. They are kept apart so that V8 compiles the first only once. */
export function chatScriptsFor(config: ChatConfig): [script: string, brief: string] {
  source ??= readFileSync(distPath('chat-script.js'), 'utf8');
  return [source, `globalThis.${CHAT_GLOBAL}?.brief(${JSON.stringify(config)})`];
}

/** Runs `script` in the chat script's world of each new document, while the session lasts. Returns an id for it. */
export async function inEveryDocument(send: Send, script: string, runImmediately: boolean): Promise<string> {
  const params = { source: script, worldName: CHAT_WORLD, runImmediately };
  return (await send('Page.addScriptToEvaluateOnNewDocument', params)).identifier;
}

/** Injects the chat script into a tab that the daemon has opened only to read. It has no input, so it cannot send. */
export async function injectChatScript(
  { cdp }: Link,
  targetId: string,
  config: ChatConfig,
  ms: number,
): Promise<ChatScriptCaller> {
  const sessionId = await cdp.attach(targetId);
  const send = cdp.sender(sessionId, ms);
  await wake(cdp, sessionId, ms);
  const setUp = `if (!globalThis.${CHAT_GLOBAL}) {${chatScriptsFor(config).join(';')}}`;

  return async (name, ...args) => {
    const call = `${setUp};${chatScriptCall(name, args)}`;
    // Between two documents there is none to ask.
    const result = await poll(
      async () => (await evaluateIsolated(send, targetId, CHAT_WORLD, call).catch(() => undefined))?.result.value,
      { timeoutMs: ms, intervalMs: RETRY_MS, until: (value) => Array.isArray(value) || cdp.ended.aborted },
    );
    if (Array.isArray(result)) return result[0];
    throw new TimeoutError('The page has no document that can be read.');
  };
}
