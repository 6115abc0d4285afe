import type { Client } from '../client/index.ts';
import { isTimerLength, parseDuration } from '../contract/duration.ts';
import { exitCodes, failure, failureOf, SurfError } from '../contract/errors.ts';
import type { InputOf } from '../contract/index.ts';
import { assertProvider, mintRoundId, normalizePrompt } from '../contract/prompt.ts';
import type { RoundView } from '../contract/views.ts';
import { assertWritable, readPrompt } from './inputs.ts';
import { Progress } from './progress.ts';
import { reportFailure } from './report.ts';
import { inert, isTerminal, print, printJson, say } from './terminal.ts';

/** The daemon ends a wait on time; this ends it when the daemon cannot. */
const TIMEOUT_SLACK_MS = 3000;
const DISPATCH_EXPIRY_MS = 60_000;

export interface Invocation {
  client: Client;
  json: boolean;
  /** Aborts on Ctrl-C. */
  interrupted: AbortSignal;
}

async function awaitResult(input: InputOf<'result'>, { client, interrupted }: Invocation): Promise<Partial<RoundView>> {
  const { id, timeout } = input;
  const live = isTerminal(2);
  const timeoutMs = parseDuration(timeout ?? '') + TIMEOUT_SLACK_MS;
  const signal = isTimerLength(timeoutMs)
    ? AbortSignal.any([interrupted, AbortSignal.timeout(timeoutMs)])
    : interrupted;
  using progress = new Progress(live);
  try {
    return await client.call(
      'result',
      { ...input, patient: live && isTerminal(0) },
      { onUpdate: progress.update, signal, persist: input.wait },
    );
  } catch (error) {
    if (!signal.aborted) throw error;
    const [code, message] = interrupted.aborted
      ? (['interrupted', `Round ${id} goes on.`] as const)
      : (['not_finished', `Round ${id} is not finished.`] as const);
    return { id, ...progress.latest, error: failure(code, message, { details: { id } }) };
  }
}

export async function collect(input: InputOf<'result'>, invocation: Invocation): Promise<number> {
  const { client, json } = invocation;
  if (input.output) assertWritable(input.output, 'file');
  if (input.output_dir) assertWritable(input.output_dir, 'folder');
  const round = await awaitResult(input, invocation);
  for (const warning of round.warnings ?? []) say(`Warning: ${warning}`);
  if (round.error) {
    if (round.partial_response && !json) say(`The partial answer is in: surf status ${input.id} --json`);
    const exit = reportFailure(round.error, json, round);
    // One code can both end a round and hold one up, and nothing that is found so late is bad usage.
    if (round.ended_at) return exitCodes.failure;
    return exit === exitCodes.failure ? exitCodes.needsPerson : exit;
  }
  if (json) printJson(round);
  else print(isTerminal(1) ? inert(round.response!) : round.response!);
  await client.call('collected', { id: input.id }, { signal: AbortSignal.timeout(TIMEOUT_SLACK_MS) }).catch(() => {});
  return exitCodes.ok;
}

/** `ask` and `follow`: read the prompt, queue the round, say its id and, unless detached, collect it. */
export async function dispatch(
  command: 'ask' | 'follow',
  { input, ...flags }: InputOf<'follow'>,
  invocation: Invocation,
): Promise<number> {
  const { client, json, interrupted } = invocation;
  if (flags.provider) assertProvider(flags.provider);
  if (flags.output) assertWritable(flags.output, 'file');
  const asked = { ...flags, prompt: normalizePrompt(await readPrompt({ prompt: flags.prompt, input })) };
  if (flags.dry_run) {
    const plan = (await import('../local/index.ts')).dryRun(command, asked, client.configuration);
    if (json) printJson(plan);
    else print(isTerminal(1) ? inert(plan.message) : plan.message);
    return exitCodes.ok;
  }

  const id = mintRoundId();
  const round = await client
    .call(command, { ...asked, request_id: id, expires_at: Date.now() + DISPATCH_EXPIRY_MS }, { signal: interrupted })
    .catch((error: unknown) => {
      const isInDoubt = interrupted.aborted || failureOf(error).details.mayHaveArrived;
      throw isInDoubt
        ? new SurfError(
            interrupted.aborted ? 'interrupted' : 'dispatch_unconfirmed',
            `Round ${id} may have been queued.`,
            { details: { id } },
          )
        : error;
    });
  if (round.attached)
    say(`Attached to round ${round.id}, which asked the same.${flags.key ? '' : ' For a new one, add --again.'}`);
  if (flags.detach) {
    if (json) printJson(round);
    else print(round.id);
    return exitCodes.ok;
  }
  if (!round.attached) say(`Round ${round.id}`);
  return collect({ id: round.id, wait: true, timeout: flags.timeout }, invocation);
}
