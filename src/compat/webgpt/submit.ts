import { join, resolve } from 'node:path';
import { z } from 'zod';
import { SurfError } from '../../base/errors.ts';
import { readPrompt } from '../../client/prepare.ts';
import type { JobOutcome } from '../../client/wait.ts';
import {
  duration,
  inputFiles,
  inputPath,
  outputPath,
  stdinField,
  text,
  toggle,
  wholeNumber,
} from '../../contract/fields.ts';
import type { InputOf } from '../../contract/index.ts';
import { contextFields } from '../../contract/rounds/context.ts';
import { sentinel } from '../../contract/rounds/fields.ts';
import { normalizePrompt } from '../../contract/rounds/prompt.ts';
import { defineRoundCommand, queueRound, type Host, type QueuedRound } from '../compat-command.ts';
import { assertPathsAreFree, conclude, reportRefusal, timeoutMsOf, type Conclusion } from './conclusion.ts';
import { downloadFlags, downloadOptions, saveAndVerifyDownloads } from './downloads.ts';
import { localPathsIn } from './local-paths.ts';
import { FORMAT, pathsFor, type GivenOptions } from './options.ts';
import { oracleOf } from './site-names.ts';
import { isOn, tabChoiceOf, target, targetOptions } from './target.ts';

/** Time for an overdue round's last check of the page. */
const FINAL_CHECK_MS = 90_000;

export const answerFlags = {
  output: outputPath('The answer, without the sentinel'),
  raw_output: outputPath('The answer with it; by default OUTPUT.raw.md').optional(),
  meta_output: outputPath('The proof; by default OUTPUT.meta.json').optional(),
  stable_polls: wholeNumber('N', 'Recorded only: proof needs no settling time').default(3),
};

export const submitFlags = z.strictObject({
  input: inputPath('The prompt'),
  ...answerFlags,
  receipt_output: outputPath('Whether the site has the prompt; by default OUTPUT.receipt.json').optional(),
  submitted_output: outputPath('The prompt as it is typed; by default OUTPUT.submitted.md').optional(),
  sentinel: z
    .preprocess((given) => (given === 'auto' ? undefined : given), sentinel('').optional())
    .meta({ value: 'MARKER', description: 'auto, or a marker that has never been used' })
    .optional(),
  timeout: duration(
    'Give up this long after the site takes the prompt; by default SURF_WEBGPT_TIMEOUT, or 2400 s',
  ).optional(),
  model: text('MODEL', 'The model, as `surf models` lists it').optional(),
  reasoning: text('LABEL', 'The effort, as ChatGPT labels it; by default SURF_WEBGPT_REASONING, or Pro').optional(),
  attach_file: inputFiles('Attach this file').optional(),
  allow_sensitive: toggle('Send a file or piped text although it is a secret'),
  context_text: contextFields.context_text,
  stdin: stdinField,
  ...target.shape,
  ...downloadFlags.shape,
  create_tab: toggle("Open a tab in the background; a project's gets a window of its own"),
  remember: z.boolean().default(true).describe('With no tab named, open one rather than reuse the last'),
  warn_only: z.boolean().default(true).describe('Refuse a prompt that names local paths, rather than warn'),
  notification_assisted_wait: toggle('Recorded only: a notification proves nothing'),
});
type Flags = z.output<typeof submitFlags>;

/** A browser other than Chrome: what its files say, and the fields that choose its tab. */
export interface Destination {
  options: Partial<GivenOptions>;
  choose(): Promise<InputOf<'ask'>>;
}

/** The fields that choose the tab: the one that is named, else a project's, else the one that was last used. */
function tabOptionsOf(asked: Flags, provider: string, { client, folder }: Host): InputOf<'ask'> {
  const memory = (file = ''): InputOf<'ask'>['otherwise'] =>
    asked.remember
      ? { remember: resolve(folder, file || join(client.paths.home, `${oracleOf(provider)}-controlled-tab-id`)) }
      : {};
  const named = tabChoiceOf(asked, folder);
  // In background mode WebGPT opens no tab unasked.
  if (provider === 'chatgpt')
    return { ...named, otherwise: asked.activate ? memory(process.env.SURF_WEBGPT_TAB_STATE) : undefined };
  // A folder's project is ChatGPT's, so it is not looked up. WebGPT trusts a bare tab id at the other sites.
  return { ...named, project_from: asked.browser_oracle_from, distrust_id: false, otherwise: memory() };
}

/** The effort to ask for. There is no default if the model's name implies one, as `thinking` does. */
function reasoningOf({ reasoning, model = '' }: Flags): string | undefined {
  if (reasoning !== undefined || /^(instant|fast|think(ing)?|pro|gpt-5\.3)$/i.test(model)) return reasoning;
  return process.env.SURF_WEBGPT_REASONING || 'Pro';
}

function repairAsked(): InputOf<'ask'>['repair'] {
  if (isOn('SURF_BROWSER_ORACLE_CREATE_MISSING')) return 'reopen';
  return isOn('SURF_BROWSER_ORACLE_PRUNE_MISSING') ? 'forget' : undefined;
}

/**
 * Once a prompt is sent, its round's own deadline ends the wait. One that is still unsent when the time is up is
 * cancelled, since the caller is about to be told that it was not submitted. A rate limit's rest is not counted.
 */
async function awaitRound(id: string, timeoutMs: number, host: Host): Promise<JobOutcome> {
  let cancelling: Promise<unknown> | undefined;
  // A round that has just ended cannot be cancelled, and the wait then says how it did.
  const cancel = (): void => void (cancelling ??= host.client.call('cancel', { id }).catch(() => {}));
  const abortsOnFocus = isOn('SURF_WEBGPT_ABORT_ON_FOCUS_STEAL');
  for (let until = Date.now() + timeoutMs; ;) {
    const timeout = `${Math.min(timeoutMs, Math.max(0, until - Date.now()))}ms`;
    const round = await host.wait(
      { id, wait: true, timeout },
      (update) => abortsOnFocus && update.focus_changed && cancel(),
    );
    if (round.error?.code !== 'not_finished') return round;
    if (round.accepted_at) until = Date.parse(round.accepted_at) + timeoutMs + FINAL_CHECK_MS;
    else if (round.waiting?.code === 'rate_limited' && round.waiting.until)
      until = Date.parse(round.waiting.until) + timeoutMs;
    if (Date.now() < until) continue;
    if (round.sent === 'yes' || cancelling) return round;
    host.say(`Round ${id} has not been sent in time, and is being cancelled.`);
    cancel();
    until = Date.now() + FINAL_CHECK_MS;
  }
}

function optionsOf(asked: Flags, provider: string): GivenOptions {
  return {
    ...pathsFor(asked),
    ...targetOptions(asked),
    ...downloadOptions(asked),
    provider,
    replaces: true,
    input: asked.input,
    stablePolls: asked.stable_polls,
    timeoutSeconds: timeoutMsOf(asked.timeout) / 1000,
    notificationAssisted: asked.notification_assisted_wait || isOn('SURF_WEBGPT_NOTIFICATION_ASSISTED_WAIT'),
  };
}

export async function queueSubmit(
  given: z.input<typeof submitFlags>,
  host: Host,
  provider = 'chatgpt',
  destination?: Destination,
): Promise<QueuedRound | Conclusion> {
  const asked = submitFlags.parse(given);
  const options = { ...optionsOf(asked, provider), ...destination?.options };
  assertPathsAreFree(options);
  try {
    const prompt = normalizePrompt(
      await readPrompt({ input: asked.input, allow_sensitive: asked.allow_sensitive }, host),
    );
    options.localPaths = localPathsIn(prompt);
    if (options.localPaths.length > 0) {
      const message = `The prompt names local paths, which the site cannot open: ${options.localPaths.join(', ')}`;
      if (!asked.warn_only)
        throw new SurfError('bad_usage', message, {
          hint: "Put the files' text in the prompt, or leave out --no-warn-only.",
        });
      host.say(`Warning: ${message}`);
    }
    const round = await queueRound(
      'ask',
      {
        ...(destination ? await destination.choose() : tabOptionsOf(asked, provider, host)),
        provider,
        prompt,
        model: asked.model,
        effort: asked.reasoning,
        file: asked.attach_file,
        allow_sensitive: asked.allow_sensitive,
        context_text: asked.context_text,
        stdin: asked.stdin,
        create_tab: asked.create_tab,
        repair: repairAsked(),
        sentinel: asked.sentinel,
        deadline: `${timeoutMsOf(asked.timeout)}ms`,
        file_set: { format: FORMAT, options },
      },
      host,
    );
    host.say(round.attached ? `Attached to round ${round.id}, which asked the same.` : `Round ${round.id}`);
    return { ...round, prompt };
  } catch (cause) {
    return reportRefusal(options, cause);
  }
}

export async function collectSubmit(
  given: z.input<typeof submitFlags>,
  { id, provider, prompt }: QueuedRound,
  host: Host,
  destination?: Destination,
): Promise<Conclusion> {
  const asked = submitFlags.parse(given);
  // The prompt's file may have changed, or gone, since the round was queued.
  const sent = prompt ?? (await host.client.call('show', { id }, { signal: host.signal, persist: true })).prompt;
  const options = { ...optionsOf(asked, provider), ...destination?.options, localPaths: localPathsIn(sent) };
  const round = await awaitRound(id, timeoutMsOf(asked.timeout), host);
  return conclude(id, round, { ...options, ...(await saveAndVerifyDownloads(round, asked, options, host)) }, host);
}

export const submit = defineRoundCommand({
  name: 'webgpt.submit',
  summary: 'Send a prompt file to a ChatGPT tab, and write the answer and its proof to files.',
  example: 'surf webgpt.submit --input request.md --output response.md --create-tab',
  input: submitFlags,
  phases: {
    queue: (asked, host) => queueSubmit({ ...asked, reasoning: reasoningOf(asked) }, host),
    collect: collectSubmit,
  },
});
