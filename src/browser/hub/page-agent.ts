import { readFileSync } from 'node:fs';
import { bundled } from '../../home/paths.ts';
import { TimeoutError } from '../../base/time.ts';
import { poll } from '../../base/poll.ts';
import type { Link } from '../links/link.ts';
import type { Agent } from '../injected/chat/agent.ts';
import { AGENT_GLOBAL, type Brief } from '../injected/chat/types.ts';
import { agentCall, evaluateIsolated } from '../links/isolated-world.ts';
import { wake } from './wake.ts';

export type AgentCaller = <Name extends keyof Agent>(
  name: Name,
  ...args: Parameters<Agent[Name]>
) => Promise<Awaited<ReturnType<Agent[Name]>>>;

const RETRY_MS = 20;

/** Our page agent in a tab that the daemon has opened for one look, and will close. It has no input, so it cannot send. */
export async function injectAgent({ cdp }: Link, targetId: string, brief: Brief, ms: number): Promise<AgentCaller> {
  const { sessionId } = await cdp.call('Target.attachToTarget', { targetId, flatten: true });
  const send = cdp.sender(sessionId, ms);
  await wake(cdp, sessionId, ms);
  const source = readFileSync(bundled('page-agent.js'), 'utf8');
  const setUp = `if (!globalThis.${AGENT_GLOBAL}) {${source};${AGENT_GLOBAL}.brief(${JSON.stringify(brief)})}`;

  return async (name, ...args) => {
    const call = `${setUp};${agentCall(name, args)}`;
    // Between two documents there is none to ask.
    const result = await poll(
      async () => (await evaluateIsolated(send, targetId, 'surf', call).catch(() => undefined))?.result.value,
      { timeoutMs: ms, intervalMs: RETRY_MS, until: (value) => Array.isArray(value) || cdp.ended.aborted },
    );
    if (Array.isArray(result)) return result[0];
    throw new TimeoutError('The page has no document that can be read.');
  };
}
