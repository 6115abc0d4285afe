import { runIdOf } from '../../contract/ids.ts';
import type { InputOf, OutputOf, UpdateOf } from '../../contract/index.ts';
import { mintRoundId } from '../../contract/rounds/prompt.ts';
import type { Prepared } from '../../contract/workflows/runs.ts';
import type { RunResult } from '../../contract/workflows/views.ts';
import type { Invocation } from '../invocation.ts';
import { awaitJob, queueJob } from '../jobs.ts';

/** The workflow is read here, where the caller's files are, and a bad one is refused with no engine. */
export async function startRun(
  name: 'do' | 'use',
  given: InputOf<'do'>,
  invocation: Invocation,
  amend: (plan: Prepared['plan']) => Promise<Prepared['plan']>,
): Promise<OutputOf<'do'>> {
  const { prepareGiven } = await import('../../workflows/index.ts');
  const input = { ...given, folder: process.cwd() };
  const { client } = invocation;
  const { rehearsal, ...prepared } = await prepareGiven(name, input, client.paths.home, (words) => client.warn(words));
  if (given.dry_run) return rehearsal;
  prepared.plan = await amend(prepared.plan);

  const minted = mintRoundId();
  const request = { ...input, arg: undefined, args: undefined, definition: undefined, prepared, request_id: minted };
  return queueJob(name as 'do', request, runIdOf(minted), invocation);
}

/** Waits through restarts. A wait that is cut short returns what it knows, with an `error`. */
export async function awaitRun(
  input: InputOf<'workflow.result'>,
  invocation: Invocation,
  observe: (update: UpdateOf<'workflow.result'>) => void,
): Promise<Partial<RunResult>> {
  let latest: Partial<RunResult> = {};
  const ending = await awaitJob('workflow.result', input, invocation, (update) => {
    const { ended: _ended, ...view } = update;
    latest = view;
    observe(update);
  });
  return 'cutShort' in ending ? { id: input.id, ...latest, error: ending.cutShort } : ending;
}
