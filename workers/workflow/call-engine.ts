import { errorOf, SurfError } from '../../src/base/errors.ts';
import { requestWithRetry } from '../../src/client/retry.ts';
import { build, type Caller } from '../../src/contract/protocol.ts';
import type { Services } from '../../src/engine/services.ts';

/** Runs one command on the daemon's socket. It waits for a daemon, and never sends the request twice. */
export async function callEngine<Output>(
  { paths }: Services,
  command: string,
  input: object,
  {
    settings = {},
    session,
    origin,
    hasSecretInput,
    awaitsWrites,
    hidesSecrets,
    policies,
    credential: actsFor,
  }: Partial<Caller> = {},
  signal?: AbortSignal,
): Promise<Output> {
  const request = {
    command,
    input,
    caller: {
      build,
      via: 'workflow' as const,
      settings,
      session,
      origin,
      hasSecretInput,
      awaitsWrites,
      hidesSecrets,
      policies,
      actsFor,
    },
  };
  return (await requestWithRetry(paths.daemonSocket, request, {
    timeoutMs: Infinity,
    signal,
    onCut() {
      throw new SurfError('outcome_unknown', `The daemon stopped during ${command}.`);
    },
    onFailure(failure) {
      throw errorOf(failure);
    },
  })) as Output;
}
