import { exitCodes, type Failure } from '../base/errors.ts';
import type { InputOf, UpdateOf } from '../contract/index.ts';
import { assertOutputs } from './inputs.ts';
import type { Invocation } from './invocation.ts';
import { awaitJob } from './jobs.ts';
import { Progress } from './progress.ts';
import { reportFailure } from './report-failure.ts';
import { isTerminal, printExact, printJson, say } from './terminal.ts';

/** A wait that was cut short knows only what it had been told so far. */
type Outcome = Partial<UpdateOf<'result'>>;

export async function awaitOutcome(
  input: InputOf<'result'>,
  invocation: Invocation,
  observe?: (round: UpdateOf<'result'>) => void,
  isEnough?: (round: UpdateOf<'result'>) => boolean,
): Promise<Outcome> {
  const patient = isTerminal(2) && isTerminal(0);
  using progress = new Progress(isTerminal(2));
  const ending = await awaitJob('result', { ...input, patient }, invocation, (round) => {
    progress.update(round);
    observe?.(round);
    return isEnough?.(round);
  });
  return 'cutShort' in ending ? { id: input.id, ...progress.latest, draft: undefined, error: ending.cutShort } : ending;
}

function reportUnanswered(round: Outcome, error: Failure, json: boolean): number {
  // A panel that has failed, or needs a person, may have other sites' answers.
  if ('members' in round && round.response && !json && error.code !== 'not_finished') printExact(round.response);
  if (round.partial_response && !json) say(`The partial answer is in: surf status ${round.id} --json`);
  return exitFor(round, reportFailure(error, json, round));
}

/** One code can both end a round and hold one up, and nothing that is found so late is bad usage. */
export function exitFor(round: Outcome, usualExit: number): number {
  if (round.ended_at) return exitCodes.failure;
  return usualExit === exitCodes.failure ? exitCodes.needsPerson : usualExit;
}

/** `result`, and the wait of `ask` and `follow`: print the answer, or why there is none. */
export async function collect(input: InputOf<'result'>, invocation: Invocation): Promise<number> {
  assertOutputs(input);
  return reportOutcome(await awaitOutcome(input, invocation), invocation);
}

export async function reportOutcome(round: Outcome, invocation: Invocation): Promise<number> {
  const { json } = invocation;
  for (const warning of round.warnings ?? []) say(`Warning: ${warning}`);
  if (round.error) return reportUnanswered(round, round.error, json);

  if (json) printJson(round);
  else printExact(round.response!);
  const names = round.artifacts?.map(({ name }) => name) ?? [];
  if (names.length > 0 && !json) say(`Stored with round ${round.id}: ${names.join(', ')}`);
  await invocation.client.markCollected(round.id!);
  return exitCodes.ok;
}
