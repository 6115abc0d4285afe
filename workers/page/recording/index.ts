import type { Fields } from '../../../machines/workflow/plan.ts';
import { SurfError } from '../../../src/base/errors.ts';
import type { PageCommand } from '../../../src/contract/page/define.ts';
import { Recording } from '../../../src/playbooks/recording.ts';
import type { PageCall } from '../page-call.ts';
import { Capture } from './capture.ts';
import { actionsOf, recordedEffectOf } from './commands.ts';
import { recentCommands } from './recent.ts';
import { leftOut, type Action } from './steps.ts';

/** Runs a command's handler. If it succeeds, it joins its tab's recording and the recent commands. */
export async function whileRecording<Result>(
  command: PageCommand,
  call: PageCall,
  run: () => Promise<Result>,
): Promise<Result> {
  const { name } = command;
  const { recording, session, hasSecretInput, targetId, input } = call.task;
  const effect = recordedEffectOf(command, input as Fields);
  const capture = recording && Capture.of(new Recording(recording, recording.id), call);
  if (effect === 'ignored') return run();
  await capture?.ready;

  const isOwn = recording?.isOwn && !(name === 'wait.human' && capture?.info.watch);
  const url = call.page.url();
  const actions: Action[] | string =
    isOwn || effect !== 'acts'
      ? await actionsOf(command, input as Fields, call, hasSecretInput).catch(() => `A ${name} of an unknown target`)
      : [];
  call.signal.throwIfAborted();
  // The values are taken first, since the page may send them before the command ends.
  const withArgument = ({ supplied, ...action }: Action): Action => ({
    ...action,
    supplied: supplied && { ...supplied, argument: capture!.args.fill(supplied.field, supplied.value) },
  });
  const steps = capture && isOwn && typeof actions !== 'string' ? actions.map(withArgument) : [];

  const isInput = effect !== 'reads' && !name.startsWith('wait.');
  const result = await (capture && isInput ? capture.whileCommandRuns(run) : run()).catch((error: unknown) => {
    for (const { supplied } of steps) if (supplied) capture!.args.withdraw(supplied.argument!);
    if (isOwn && effect === 'acts' && !(error instanceof SurfError))
      capture?.add(leftOut(`A ${name}, whose outcome is unknown,`));
    throw error;
  });

  recentCommands.add({ name, at: Date.now(), targetId, session, url, actions: effect === 'acts' ? null : actions });
  if (!capture) return result;
  const missed = isOwn ? typeof actions === 'string' && actions : isInput && `A ${name} by the session ${session}`;
  if (missed) {
    capture.addOnce(leftOut(missed));
    call.warn(`${missed} is left out of the recording ${capture.recording.id}.`);
  } else capture.addActions(Promise.resolve(steps));
  await capture.written();
  return result;
}
