import { exitCodes, SurfError } from '../base/errors.ts';
import { named } from '../contract/ids.ts';
import type { InputOf, OutputOf } from '../contract/index.ts';
import { mintRoundId, normalizePrompt } from '../contract/rounds/prompt.ts';
import { withFilesSent } from './attachments.ts';
import { dispatchBatch } from './batch.ts';
import { awaitOutcome, reportOutcome } from './collect.ts';
import { contextReport, contextSummary, withContext } from './context.ts';
import { assertOutputs, readPrompt } from './inputs.ts';
import type { Invocation } from './invocation.ts';
import { queueJob } from './jobs.ts';
import { withdrawOnLateInput } from './late-input.ts';
import { isStdinRead, isStream, STANDARD_STREAM } from './streams.ts';
import { print, printExact, printJson, say } from './terminal.ts';

/** A request that is held up for longer than this is dropped: its caller will have given up on it. */
const EXPIRY_MS = 60_000;

type Verb = 'ask' | 'follow';
type Asked = InputOf<'follow'>;

/** Refuses what can be refused without an engine, and puts the prompt and its context in place of their sources. */
export async function prepare({ input, ...asked }: Asked, invocation: Invocation): Promise<Asked> {
  assertOutputs(asked);
  const prompt = normalizePrompt(invocation.hasStreams ? await readPrompt({ ...asked, input }) : asked.prompt);
  const isContext = input !== undefined && asked.prompt !== undefined && asked.prompt !== STANDARD_STREAM;
  const files = isContext ? [...(asked.files ?? []), input] : asked.files;
  const prepared = await withContext({ ...asked, prompt, files }, invocation);
  if (prepared.context && !asked.dry_run) say(contextSummary(prepared.context));
  return prepared;
}

/** What a prepared dry run would have queued. */
export async function planOf(verb: Verb, asked: Asked, invocation: Invocation) {
  const { dryRun } = await import('../local/index.ts');
  return dryRun(verb, await withFilesSent(asked, invocation), invocation.client.configuration);
}

async function rehearse(verb: Verb, asked: Asked, copies: boolean, invocation: Invocation): Promise<number> {
  const { json } = invocation;
  const plan = await planOf(verb, asked, invocation);
  if (copies) await (await import('../client/pack/index.ts')).copyToClipboard(plan.message);
  if (json) printJson(plan);
  else if (!copies) printExact(plan.message);
  if (plan.context && !json) say(contextReport(plan.context));
  for (const { name, bytes } of json ? [] : plan.attachments)
    say(`${copies ? 'Attach by hand' : 'Attached'}: ${name} (${bytes} bytes)`);
  if (copies) say(`Copied. Once you have sent it: surf extract '${plan.sentinel}' --tab-id N`);
  return exitCodes.ok;
}

export async function enqueue(verb: Verb, given: Asked, invocation: Invocation): Promise<OutputOf<Verb>> {
  const asked = await withFilesSent(given, invocation);
  const id = mintRoundId();
  return queueJob(verb, { ...asked, request_id: id, expires_at: Date.now() + EXPIRY_MS }, id, invocation);
}

/** `ask` and `follow`: queue the round, say its id and, unless detached, collect it. */
export async function dispatch(verb: Verb, given: Asked, invocation: Invocation): Promise<number> {
  const { batch, output_dir } = given as InputOf<'ask'>;
  if (batch !== undefined) return dispatchBatch({ ...given, batch }, invocation);
  if (output_dir)
    throw new SurfError('bad_usage', '--output-dir goes with --batch.', { hint: 'For one round, use --output FILE.' });
  const asked = await prepare(given, invocation);
  if (asked.dry_run) return rehearse(verb, asked, !!given.copy, invocation);

  const round = await enqueue(verb, asked, invocation);
  const { id, attached } = round;
  if (attached)
    say(
      `Attached to ${named(id).toLowerCase()}, which asked the same.${asked.key ? '' : ' For a new one, add --again.'}`,
    );
  else if (!asked.detach) say(named(id));
  if (round.earlier_ids) say(`It follows: ${round.earlier_ids.join(', ')}`);
  if (asked.detach) {
    if (invocation.json) printJson(round);
    else print(id);
    return exitCodes.ok;
  }

  // A key cannot be used again with other content, a series may have begun, and a `<(…)` can be read only once.
  const mayAskAgain =
    !attached &&
    !asked.key &&
    !round.earlier_ids &&
    !isStdinRead() &&
    !given.files?.some(isStream) &&
    !isStream(given.input ?? '');
  const withdrawal = mayAskAgain ? withdrawOnLateInput(round, invocation) : undefined;
  // A round's own file is written on the machine that queued it, which for an attached round may be another.
  const output = attached ? asked.output : undefined;
  const outcome = await awaitOutcome({ id, wait: true, timeout: asked.timeout, output }, invocation);
  if (!(await withdrawal?.hasWithdrawn())) return reportOutcome(outcome, invocation);
  say(`stdin had input after all, so ${id} was cancelled unsent.`);
  return dispatch(verb, given, invocation);
}
