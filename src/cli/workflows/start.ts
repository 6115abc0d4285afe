import { failure, failureOf, SurfError } from '../../contract/errors.ts';
import { runIdOf } from '../../contract/ids.ts';
import type { InputOf, OutputOf, UpdateOf } from '../../contract/index.ts';
import { mintRoundId } from '../../contract/prompt.ts';
import type { RunResult } from '../../contract/workflows/views.ts';
import { endAfter } from '../collect.ts';
import type { Invocation } from '../invocation.ts';

/** The workflow is read here, where the caller's files are, and a bad one is refused with no engine. */
export async function startRun(
  name: 'do' | 'use',
  given: InputOf<'do'>,
  { client, interrupted }: Invocation,
): Promise<OutputOf<'do'>> {
  const { prepareGiven } = await import('../../local/workflows/index.ts');
  const input = { ...given, folder: process.cwd() };
  const { rehearsal, ...prepared } = await prepareGiven(name, input, client.paths.home);
  if (given.dry_run) return rehearsal;

  const minted = mintRoundId();
  const request = { ...input, arg: undefined, args: undefined, definition: undefined, prepared, request_id: minted };
  try {
    return await client.call(name as 'do', request, { signal: interrupted });
  } catch (error) {
    if (!interrupted.aborted && !failureOf(error).details.mayHaveArrived) throw error;
    const id = runIdOf(minted);
    throw new SurfError(interrupted.aborted ? 'interrupted' : 'dispatch_unconfirmed', `Run ${id} may have started.`, {
      details: { id },
    });
  }
}

/** Waits through restarts. A wait that is cut short returns what it knows, with an `error`. */
export async function awaitRun(
  input: InputOf<'workflow.result'>,
  { client, interrupted }: Invocation,
  observe: (update: UpdateOf<'workflow.result'>) => void,
): Promise<Partial<RunResult>> {
  const { id, timeout, wait } = input;
  const over = new AbortController();
  const signal = AbortSignal.any([interrupted, over.signal]);
  using _ = endAfter(timeout, over);
  let latest: Partial<RunResult> = {};
  const onUpdate = (update: UpdateOf<'workflow.result'>): void => {
    const { ended: _ended, ...view } = update;
    latest = view;
    observe(update);
  };
  try {
    return await client.call('workflow.result', input, { onUpdate, signal, persist: wait });
  } catch (cause) {
    if (!signal.aborted) throw cause;
    const hint = `Recover with: surf result ${id} --wait`;
    return {
      id,
      ...latest,
      error: failure(interrupted.aborted ? 'interrupted' : 'not_finished', `Run ${id} goes on.`, {
        details: { id },
        hint,
      }),
    };
  }
}
