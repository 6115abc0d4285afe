import { exitCodes } from '../base/error-codes.ts';
import type { Failure } from '../base/errors.ts';
import { withSourcesChecked } from '../client/check-sources.ts';
import { assertOutputs } from '../client/paths.ts';
import { awaitJob, type JobObserver, type JobOutcome } from '../client/wait.ts';
import type { InputOf } from '../contract/index.ts';
import { resultTextOf } from '../contract/rounds/text.ts';
import type { SourceCheckFlags } from '../contract/web/source-check.ts';
import type { Invocation } from './invocation.ts';
import { Progress } from './progress.ts';
import { reportFailure, isTerminal, printExact, printJson, say, showStatus } from './terminal.ts';

/** Waits for a round, and shows its progress on stderr. */
export async function awaitRound(
  input: InputOf<'result'>,
  invocation: Invocation,
  observe?: JobObserver,
): Promise<JobOutcome> {
  using progress = new Progress(isTerminal(2));
  return await awaitJob('result', { ...input, patient: isTerminal(2) && isTerminal(0) }, invocation, (round) => {
    progress.update(round);
    return observe?.(round);
  });
}

/** An outcome, and whether its answer is on the terminal already. */
type Collected = JobOutcome & { isPrinted?: true };

/** Waits for a round. On a terminal, it prints the answer as that grows. */
export async function awaitAnswer(input: InputOf<'result'>, invocation: Invocation): Promise<Collected> {
  if (invocation.json || input.extract || !isTerminal(1)) return awaitRound(input, invocation);
  const live = new (await import('./live-answer.ts')).LiveAnswer();
  const round = await awaitRound(input, invocation, live.update);
  if (round.error) return round;
  live.finish(resultTextOf(round)!);
  return { ...round, isPrinted: true };
}

function reportUnanswered(round: JobOutcome, error: Failure, json: boolean): number {
  // A panel that has failed, or needs a person, may have other sites' answers.
  if ('members' in round && round.response && !json && error.code !== 'not_finished') printExact(resultTextOf(round)!);
  if (round.partial_response && !json) say(`The partial answer is in: surf status ${round.id} --json`);
  return exitFor(round, reportFailure(error, json, round));
}

/**
 * The exit code for a round with an error. It depends on whether the round has ended, not on the error's code alone:
 * the same code can end a round or leave it waiting for a person.
 */
export function exitFor(round: JobOutcome, usualExit: number): number {
  if (round.ended_at) return exitCodes.failure;
  return usualExit === exitCodes.failure ? exitCodes.needsPerson : usualExit;
}

/** `result`, and the wait of `ask` and `follow`: print the answer, or why there is none. */
export async function collect(input: InputOf<'result'>, invocation: Invocation): Promise<number> {
  assertOutputs(input);
  return reportOutcome(await awaitAnswer(input, invocation), invocation, input);
}

/** Checks the sources of an answer that has been printed, and reports on stderr. */
async function reportSources(round: JobOutcome, flags: SourceCheckFlags, invocation: Invocation): Promise<void> {
  if (isTerminal(2)) showStatus('Checking its sources…');
  const { source_check: check, warnings } = await withSourcesChecked(round, flags, invocation);
  say(
    check
      ? (await import('../contract/web/source-check-text.ts')).sourceCheckText(check)
      : `Warning: ${warnings!.at(-1)}`,
  );
}

export async function reportOutcome(
  round: Collected,
  invocation: Invocation,
  flags: SourceCheckFlags = {},
): Promise<number> {
  const { json } = invocation;
  for (const warning of round.warnings ?? []) say(`Warning: ${warning}`);
  if (round.error) return reportUnanswered(round, round.error, json);

  if (json) printJson(await withSourcesChecked(round, flags, invocation));
  else if (!round.isPrinted) printExact(resultTextOf(round)!);
  const names = round.artifacts?.map(({ name }) => name) ?? [];
  if (names.length > 0 && !json) say(`Stored with round ${round.id}: ${names.join(', ')}`);
  await invocation.client.markCollected(round.id!);
  if (flags.check_sources && !json) await reportSources(round, flags, invocation);
  return exitCodes.ok;
}
