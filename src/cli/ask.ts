import { exitCodes } from '../base/error-codes.ts';
import { SurfError } from '../base/errors.ts';
import { contextSummary } from '../client/context-summary.ts';
import { dryRun, enqueue, type Verb } from '../client/enqueue.ts';
import { prepare, type RoundInput } from '../client/prepare.ts';
import { nounAndId } from '../contract/ids.ts';
import type { ContextManifest } from '../contract/rounds/context.ts';
import { siteText } from '../contract/rounds/text.ts';
import { table } from '../contract/text.ts';
import { awaitAnswer, awaitRound, reportOutcome } from './collect.ts';
import type { Invocation } from './invocation.ts';
import { cancelOnLateInput } from './late-input.ts';
import { isStdinRead, isStream } from './streams.ts';
import { printExact, printJson, printResult, say } from './terminal.ts';

/** The packed files with their sizes. The largest come last, where a long list leaves them in sight. */
function contextReport(manifest: ContextManifest): string {
  const rows = manifest.files
    .toSorted((one, other) => one.tokens - other.tokens)
    .map(({ tokens, bytes, path }) => [String(tokens), String(bytes), path]);
  return `${table([['TOKENS', 'BYTES', 'PATH'], ...rows])}\n${contextSummary(manifest)}`;
}

async function printDryRun(verb: Verb, asked: RoundInput, copies: boolean, invocation: Invocation): Promise<number> {
  const { json } = invocation;
  const plan = await dryRun(verb, asked, invocation);
  if (copies) await (await import('../client/pack/index.ts')).copyToClipboard(plan.message);
  if (json) printJson(plan);
  else if (!copies) printExact(plan.message);
  const after = plan.parent_id ? `, after round ${plan.parent_id}` : '';
  if (!json) say(`Nothing was sent. It would go to ${plan.sites.map(siteText).join(', ')}${after}.`);
  if (plan.context && !json) say(contextReport(plan.context));
  for (const { name, bytes } of json ? [] : plan.attachments)
    say(`${copies ? 'Attach by hand' : 'Attached'}: ${name} (${bytes} bytes)`);
  if (copies) say(`Copied. Once you have sent it: surf extract '${plan.sentinel}' --tab-id N`);
  return exitCodes.ok;
}

/** In `ask --diff "Review this"` the flag has taken the prompt. A revision has some ASCII, and spaces only in braces. */
function withPromptFromDiff(given: RoundInput): RoundInput {
  const { diff, prompt, input } = given;
  const isPrompt = typeof diff === 'string' && /\s|^\P{ASCII}+$/u.test(diff.replaceAll(/\{.*\}/g, ''));
  return isPrompt && prompt === undefined && input === undefined ? { ...given, prompt: diff, diff: true } : given;
}

/** `ask` and `follow`: queue the round, say its id and, unless detached, collect it. */
export async function ask(verb: Verb, typed: RoundInput, invocation: Invocation): Promise<number> {
  const given = withPromptFromDiff(typed);
  const { batch, output_dir } = given;
  if (batch !== undefined) return (await import('./ask-batch.ts')).askBatch({ ...given, batch }, invocation);
  if (output_dir)
    throw new SurfError('bad_usage', '--output-dir goes with --batch.', { hint: 'For one round, use --output FILE.' });
  const asked = await prepare(given, invocation);
  if (asked.dry_run) return printDryRun(verb, asked, !!given.copy, invocation);
  if (asked.context) say(contextSummary(asked.context));

  const round = await enqueue(verb, asked, invocation);
  const { id, attached } = round;
  if (attached)
    say(
      `Attached to ${nounAndId(id).toLowerCase()}, which asked the same.${asked.key ? '' : ' For a new one, add --again.'}`,
    );
  else if (!asked.detach) say(nounAndId(id));
  if (round.earlier_ids) say(`It follows: ${round.earlier_ids.join(', ')}`);
  if (asked.detach) return printResult(invocation.json, round, id);

  // If stdin gets input late, the round is cancelled and asked again with it, where that is possible. A key cannot be
  // used again with other content, a series may have begun, and a `<(…)` can be read only once.
  const mayAskAgain =
    !attached &&
    !asked.key &&
    !round.earlier_ids &&
    !isStdinRead() &&
    !given.files?.some(isStream) &&
    !isStream(given.input ?? '');
  const lateCancel = mayAskAgain ? cancelOnLateInput(round, invocation) : undefined;
  // A round writes its output on the machine that queued it. That may be another for an attached round, so ask here too.
  const output = attached ? asked.output : undefined;
  // What grows is the answer's whole text, which is not printed if a value is wanted.
  const wait = (asked.schema ?? asked.extract) ? awaitRound : awaitAnswer;
  const outcome = await wait({ id, wait: true, timeout: asked.timeout, output }, invocation);
  if (!(await lateCancel?.wasCancelled())) return reportOutcome(outcome, invocation, asked);
  say(`stdin had input after all, so ${id} was cancelled unsent.`);
  return ask(verb, given, invocation);
}
