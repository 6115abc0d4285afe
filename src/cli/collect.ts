import { isTimerLength, parseDuration } from '../contract/duration.ts';
import { exitCodes, failure, type Failure } from '../contract/errors.ts';
import { named } from '../contract/ids.ts';
import type { InputOf, UpdateOf } from '../contract/index.ts';
import { assertSavable, assertWritable } from './inputs.ts';
import type { Invocation } from './invocation.ts';
import { Progress } from './progress.ts';
import { reportFailure } from './report.ts';
import { isTerminal, printExact, printJson, say } from './terminal.ts';

/** The daemon ends a wait on time; this ends it when the daemon cannot. */
const TIMEOUT_SLACK_MS = 3000;

/** A wait that was cut short knows only what it had been told so far. */
type Outcome = Partial<UpdateOf<'result'>>;

export function endAfter(timeout: InputOf<'result'>['timeout'], wait: AbortController): Disposable {
  const limitMs = timeout === undefined ? Infinity : parseDuration(timeout) + TIMEOUT_SLACK_MS;
  const timer = isTimerLength(limitMs) ? setTimeout(() => wait.abort(), limitMs) : undefined;
  return { [Symbol.dispose]: () => clearTimeout(timer) };
}

export async function awaitOutcome(
  input: InputOf<'result'>,
  { client, interrupted, collector = 'result' }: Invocation,
  observe?: (round: UpdateOf<'result'>) => void,
  isEnough?: (round: UpdateOf<'result'>) => boolean,
): Promise<Outcome> {
  const { id, timeout, wait } = input;
  const over = new AbortController();
  const signal = AbortSignal.any([interrupted, over.signal]);
  using _ = endAfter(timeout, over);
  const patient = isTerminal(2) && isTerminal(0);
  using progress = new Progress(isTerminal(2));
  const onUpdate = (round: UpdateOf<'result'>): void => {
    progress.update(round);
    observe?.(round);
    if (isEnough?.(round)) over.abort();
  };
  try {
    return await client.call('result', { ...input, patient }, { onUpdate, signal, persist: wait });
  } catch (cause) {
    if (!signal.aborted) throw cause;
    const error = interrupted.aborted
      ? failure('interrupted', `${named(id)} goes on.`, {
          details: { id },
          hint: `Recover with: surf ${collector} ${id}`,
        })
      : failure('not_finished', `${named(id)} is not finished.`, { details: { id } });
    return { id, ...progress.latest, draft: undefined, error };
  }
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

/** If this is lost, the same prompt attaches to this round for a while longer, and says so. */
export async function markCollected(id: string, { client }: Invocation): Promise<void> {
  await client.call('collected', { id }, { signal: AbortSignal.timeout(TIMEOUT_SLACK_MS) }).catch(() => {});
}

/** `result`, and the wait of `ask` and `follow`: print the answer, or why there is none. */
export async function collect(input: InputOf<'result'>, invocation: Invocation): Promise<number> {
  const { json } = invocation;
  if (input.output) assertWritable(input.output, 'file');
  if (input.output_dir) assertWritable(input.output_dir, 'folder');
  assertSavable(input);

  const round = await awaitOutcome(input, invocation);
  for (const warning of round.warnings ?? []) say(`Warning: ${warning}`);
  if (round.error) return reportUnanswered(round, round.error, json);

  if (json) printJson(round);
  else printExact(round.response!);
  const names = round.artifacts?.map(({ name }) => name) ?? [];
  if (names.length > 0 && !json) say(`Stored with round ${round.id}: ${names.join(', ')}`);
  await markCollected(round.id!, invocation);
  return exitCodes.ok;
}
