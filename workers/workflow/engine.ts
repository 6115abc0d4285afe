import { exchange } from '../../src/client/exchange.ts';
import type { Services } from '../../src/engine/services.ts';
import { SurfError } from '../../src/base/errors.ts';
import { poll } from '../../src/base/poll.ts';
import { build, type Caller } from '../../src/contract/protocol.ts';

const RETRY_MS = 50;

/** One command, on the socket that every caller uses. It waits for a daemon, and never sends a request twice. */
export async function callEngine<Output>(
  { paths }: Services,
  command: string,
  input: object,
  { settings = {}, session, unlisted, hidesSecrets }: Partial<Caller> = {},
  signal?: AbortSignal,
): Promise<Output> {
  const request = { command, input, caller: { build, settings, session, unlisted, hidesSecrets } };
  const ending = await poll(() => exchange(paths.socket, request, () => {}, signal), {
    timeoutMs: Infinity,
    intervalMs: RETRY_MS,
    until: (end) => end !== 'absent',
    signal,
  });
  if (typeof ending === 'string') throw new SurfError('outcome_unknown', `The daemon stopped during ${command}.`);
  if ('result' in ending) return ending.result as Output;
  throw new SurfError(ending.error.code, ending.error.message, ending.error);
}
