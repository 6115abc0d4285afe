import { z } from 'zod';
import { problems, type ProblemCode } from '../../../machines/round/problems.ts';
import { SENTINEL_FORM } from '../../../machines/round/sentinel.ts';
import { states } from '../../../machines/round/state.ts';
import { hashSchema, storedFileSchema } from '../../../machines/round/stored-files.ts';
import { contextFields, contextManifest, stdinField } from './context.ts';
import {
  internal,
  cursor,
  defineCommand,
  defineLocalCommand,
  duration,
  inputFiles,
  inputPath,
  outputPath,
  repeated,
  text,
  toggle,
} from '../define.ts';
import { DURATION_FORMS, parseDuration } from '../duration.ts';
import { MAX_FILE_BYTES } from '../../base/limits.ts';
import { providerField as provider } from '../sites/providers.ts';
import { modeFields, saveFields } from './modes.ts';
import { runStateChange, runView } from '../workflows/views.ts';
import { tabChoice, tabFields } from '../tabs/site-tabs.ts';
import { changeView, engineView, receiptView, roundSummary, roundView } from './views.ts';
import { presets } from '../traits.ts';
import { fields, inert, noText, oneLine } from '../text.ts';
import { checksText, engineText } from '../engine/text.ts';
import { changeLine, roundTable, roundText, summaryText } from './text.ts';

const traits = presets({ topic: 'rounds', step: 'engine', needsStore: true });
const offline = presets({ topic: 'rounds', step: 'caller' });

const id = text('ID', "The round's id");
const anyId = text('ID', 'The id of a round or a panel');
const timeout = duration('Stop waiting after this long; the round goes on').optional();
const output = outputPath('Write the answer to this file').optional();

export const sentinel = (description: string) =>
  text('MARKER', description).regex(
    SENTINEL_FORM,
    'expected a marker such as <<<WEBGPT_DONE:20260510T123456Z:8f41c2ab>>>, whose last part is 8 to 40 letters and digits',
  );
const fileSet = z.object({ format: z.string(), options: z.record(z.string(), z.unknown()) });

const dispatchFields = {
  prompt: z.string().describe('What to ask; without it, --input or stdin; - is stdin').optional(),
  input: inputPath(
    'Read the prompt from this file. With -, wait for stdin: the prompt, or else its context',
  ).optional(),
  stdin: stdinField,
  provider: provider.optional(),
  profile: text('NAME[,NAME]', 'The browser profile or, of several, the first that is free').optional(),
  model: text('MODEL', 'The model, as `surf models` lists it; by default, the one that the account has selected')
    .max(100)
    .optional(),
  effort: text('EFFORT', 'How hard it thinks: instant, medium, high, xhigh or pro').optional(),
  reasoning: text('EFFORT', 'The same as --effort').optional(),
  file: inputFiles('Attach this file').optional(),
  /** Files that `stash` has taken, or texts to attach as files. */
  attachments: z
    .array(z.union([storedFileSchema, z.object({ name: z.string().min(1), text: z.string() })]))
    .meta({ internal: true })
    .optional(),
  output,
  detach: toggle("Print the round's id and return at once"),
  key: text('KEY', 'Return the round that already has this key instead of asking again').max(200).optional(),
  again: toggle('Start a new round even if the same one is under way'),
  timeout,
  deadline: duration('Give up this long after the site has taken the prompt').default('90m'),
  label: text('LABEL', 'A name to find the round by').max(200).optional(),
  rollover: z.boolean().default(true).describe('Fail, rather than move to a new chat, if the conversation is full'),
  ...modeFields,
  dry_run: toggle('Show what would be sent, and queue nothing'),
  ...contextFields,
  context: contextManifest.meta({ internal: true }).optional(),
  request_id: z
    .string()
    .regex(/^[a-z0-9]{8,40}$/)
    .meta({ internal: true })
    .optional(),
  /** An output that exists and must stay. The request may then only attach to its round, and writes nothing. */
  taken_output: z.string().meta({ internal: true }).optional(),
  expires_at: z.number().meta({ internal: true }).optional(),
};

const dispatched = roundView.extend({
  attached: z.boolean(),
  /** With `--follow-up`, the rounds before this one. */
  earlier_ids: z.array(z.string()).optional(),
});

export const ask = defineCommand({
  name: 'ask',
  summary: 'Put a prompt to a chat site and print the answer.',
  example: 'surf ask "Name three uses of a Bloom filter" --output answer.md',
  positionals: ['prompt'],
  ...traits.deduplicated,
  step: 'round',
  input: z.strictObject({
    ...dispatchFields,
    provider: text('NAME[,NAME]', 'The site, as `surf providers` lists it, or several for a panel').optional(),
    quorum: z.coerce
      .number<number | string>()
      .int()
      .min(1)
      .meta({ value: 'N', description: 'End a panel once this many sites have answered; by default, wait for all' })
      .optional(),
    judge: text('NAME', "Then have this site compare a panel's answers").optional(),
    url: text('URL', 'Go on in this conversation, in a tab of ours').optional(),
    ...tabChoice.shape,
    sentinel: sentinel('In place of a minted one').meta({ internal: true }).optional(),
    file_set: fileSet.meta({ internal: true }).optional(),
    batch: inputPath('Queue one round for each line of this JSON Lines file').optional(),
    output_dir: outputPath("Write a batch's answers and their index to this folder", 'DIR').optional(),
  }),
  output: dispatched,
  text: ({ id: queued }) => queued,
});

export const follow = defineCommand({
  name: 'follow',
  summary: "Ask a further question in a round's conversation.",
  example: 'surf follow ID "Now as a table"',
  positionals: ['id', 'prompt'],
  ...traits.deduplicated,
  step: 'round',
  input: z.strictObject({ id, ...dispatchFields }),
  output: dispatched,
  text: ({ id: queued }) => queued,
});

export const extract = defineCommand({
  name: 'extract',
  summary: 'Collect the answer that ends in a sentinel, from the store or from an open tab; never sends.',
  example: "surf extract '<<<WEBGPT_DONE:20260510T123456Z:8f41c2ab>>>' --tab-id 837343233",
  positionals: ['sentinel'],
  ...traits.deduplicated,
  step: 'caller',
  input: z.strictObject({
    sentinel: sentinel('The line that the message asked its answer to end with'),
    ...tabFields,
    provider: provider.optional(),
    profile: text('NAME', 'Look for the tab only in this profile').optional(),
    output,
    timeout,
    deadline: duration('Give up on an answer that is still being written after this long').default('90m'),
  }),
  output: roundView,
  text: roundText,
});

export const files = defineCommand({
  name: 'files',
  summary: "Write a round's files in another tool's format now. The options go over those that it was queued with.",
  ...traits.idempotent,
  ...internal,
  input: z.strictObject({ id, ...fileSet.shape }),
  output: z.object({ written: z.array(z.string()) }),
});

export const stash = defineCommand({
  name: 'stash',
  summary: 'Take the next piece of a file that is to be attached. A call with no piece ends the file.',
  ...traits.idempotent,
  needsStore: false,
  ...internal,
  input: z.strictObject({
    draft: z.string().regex(/^[a-z0-9]{8,40}$/),
    offset: z.int().min(0).max(MAX_FILE_BYTES),
    base64: z.string().optional(),
  }),
  output: z.object({ stored: z.object({ hash: hashSchema, bytes: z.int() }).nullable() }),
});

export const result = defineCommand({
  name: 'result',
  summary: "Print a round's answer.",
  example: 'surf result ID --wait --timeout 90s',
  positionals: ['id'],
  ...traits.reads,
  printsContent: true,
  input: z.strictObject({
    id: anyId,
    wait: toggle('Wait for the round to end'),
    timeout,
    output,
    output_dir: outputPath('Write the answer, prompt, artifacts and receipt to this folder', 'DIR').optional(),
    ...saveFields,
    match: repeated('PATTERN', 'With --download-dir, only the files that match this').optional(),
    /** A terminal keeps waiting while a person is needed. */
    patient: z.boolean().meta({ internal: true }).optional(),
  }),
  output: roundView,
  /** `draft` is the end of the answer as it is being written: for watching, never for keeping. */
  update: roundView.extend({ draft: z.string().optional() }),
  text: (round) => round.response ?? roundText(round),
});

export const collected = defineCommand({
  name: 'collected',
  summary: 'Note that an answer has reached its caller, so that the same prompt may be asked anew.',
  ...traits.idempotent,
  ...internal,
  input: z.strictObject({ id }),
  output: z.object({}),
});

export const status = defineCommand({
  name: 'status',
  summary: 'Show a stored round or, with no id, the engine.',
  example: 'surf status ID --json',
  positionals: ['id'],
  ...traits.reads,
  // The engine's status says whether Redis answers, so it must not wait for Redis.
  needsStore: (input) => input.id !== undefined,
  input: z.strictObject({ id: anyId.optional() }),
  output: z.union([roundView, engineView]),
  text: (output) => ('id' in output ? roundText(output) : engineText(output)),
});

export const show = defineCommand({
  name: 'show',
  summary: "Show a round's prompt, timeline and receipt.",
  example: 'surf show ID',
  positionals: ['id'],
  ...traits.reads,
  input: z.strictObject({ id }),
  output: receiptView.extend({
    prompt: z.string(),
    context: contextManifest.nullable(),
    folder: z.string().nullable(),
    follow_ups: z.array(roundView),
  }),
  text: (shown) =>
    [
      roundText(shown.round),
      fields({ sentinel: shown.sentinel, receipt: shown.folder, files: Object.keys(shown.files).join(', ') }),
      shown.timeline.map(changeLine).join('\n'),
      inert(shown.prompt),
    ].join('\n\n'),
});

export const evidence = defineCommand({
  name: 'evidence',
  summary: 'What the page showed when a round failed or was parked, redacted.',
  ...traits.reads,
  ...internal,
  input: z.strictObject({ id }),
  output: z.object({ screenshot_png_base64: z.string().nullable(), page_text: z.string().nullable() }),
});

export const watch = defineCommand({
  name: 'watch',
  summary: "Print a round's steps until it ends or, with no id, every round's, and each run's state.",
  example: 'surf watch ID',
  positionals: ['id'],
  ...traits.reads,
  step: { refused: 'It may never end. To wait for a round, ask it in a step; to look at one, use "status" or "show".' },
  input: z.strictObject({ id: anyId.optional() }),
  output: z.object({}),
  update: z.union([changeView, runStateChange]),
  text: noText,
  updateText: changeLine,
});

const filter = z.object({
  state: z
    .enum(states)
    .meta({ value: 'STATE', description: `Only these: ${states.join(', ')}` })
    .optional(),
  provider: provider.optional(),
  profile: text('NAME', 'Only rounds in this profile').optional(),
  label: text('LABEL', 'Only rounds with this label').optional(),
  panel: text('ID', 'Only the rounds of this panel').optional(),
  text: text('TEXT', 'Only rounds with this in their id, label, prompt or answer').optional(),
  code: z
    .enum(Object.keys(problems) as ProblemCode[])
    .meta({ value: 'CODE', description: 'Only rounds with this error code' })
    .optional(),
  since: text('TIME', 'Only rounds made within this time (2h) or since this date')
    .refine(
      (given) => parseDuration(given) >= 0 || (/^\d{4}-/.test(given) && Date.parse(given) >= 0),
      `expected ${DURATION_FORMS}, or an ISO date`,
    )
    .optional(),
});

export type Filter = z.infer<typeof filter>;

export const rounds = defineCommand({
  name: 'rounds',
  summary: 'List rounds, newest first.',
  example: 'surf rounds --state failed --since 2h',
  ...traits.reads,
  input: z.strictObject({
    ...filter.shape,
    limit: z.coerce
      .number<number | string>()
      .int()
      .min(1)
      .max(10_000)
      .default(50)
      .meta({ value: 'N', description: 'List at most this many' }),
    before: cursor(),
    summary: toggle('Count the rounds by state and code instead'),
    output_dir: outputPath('Write the answers and an index to this folder, in the order asked', 'DIR').optional(),
    ids: z.array(z.string()).meta({ internal: true }).optional(),
  }),
  output: z.union([
    z.object({ rounds: z.array(roundView), more: z.boolean(), next: z.string().nullable() }),
    roundSummary,
  ]),
  text: (output) =>
    'total' in output
      ? summaryText(output)
      : `${roundTable(output.rounds)}${output.next ? `\nThere are more: add --before ${output.next}` : ''}`,
});

export const saveAnswers = defineCommand({
  name: 'rounds.save',
  summary:
    "Write each of these rounds' answers to a folder as it comes, unless it is there. Returns once all have ended.",
  ...traits.idempotent,
  ...internal,
  input: z.strictObject({ ids: z.array(z.string()), output_dir: outputPath('The folder', 'DIR') }),
  output: z.object({}),
});

export const batch = defineCommand({
  name: 'rounds.keyed',
  summary: 'Find the rounds that have these keys, and put them in this order.',
  ...traits.idempotent,
  ...internal,
  input: z.strictObject({
    keys: z.array(z.string()),
    reorder: z.boolean().default(false),
    /** Fail now if a round that names no profile would. */
    needs_default_profile: z.boolean().default(false),
  }),
  output: z.object({ found: z.array(z.object({ id: z.string(), fingerprint: z.string() }).nullable()) }),
});

const oneOrMany = z.union([
  roundView,
  z.object({ rounds: z.array(roundView), runs: z.array(runView).optional(), dry_run: z.boolean() }),
]);
const selection = z.strictObject({
  id: id.optional(),
  ...filter.shape,
  dry_run: toggle('List the rounds and change nothing'),
});

const selectionText = (output: z.output<typeof oneOrMany>): string =>
  'id' in output
    ? roundText(output)
    : `${roundTable(output.rounds)}${(output.runs ?? []).map(({ id, state, name }) => `\nRun ${id} (${oneLine(name)}): ${state}`).join('')}${output.dry_run ? '\nA dry run: nothing was changed.' : ''}`;

const selecting = { positionals: ['id'], input: selection, output: oneOrMany, text: selectionText };

export const cancel = defineCommand({
  name: 'cancel',
  summary: 'Stop a round, or all that match a filter.',
  example: 'surf cancel --label nightly',
  ...traits.idempotent,
  ...selecting,
});

export const retry = defineCommand({
  name: 'retry',
  summary: 'Queue again a round that was never sent.',
  example: 'surf retry --code rate_limited',
  // A repeat could meet the round after it has failed again. The same holds for `resend`.
  ...traits.once,
  ...selecting,
});

export const recover = defineCommand({
  name: 'recover',
  summary: "Look at a round's conversation again; never sends.",
  example: 'surf recover ID',
  ...traits.idempotent,
  ...selecting,
});

export const resend = defineCommand({
  name: 'resend',
  summary: 'Send a round whose delivery is unknown, on your word that the site does not have it.',
  example: 'surf resend ID',
  positionals: ['id'],
  ...traits.once,
  input: z.strictObject({ id }),
  output: roundView,
  text: roundText,
});

export const deletion = defineCommand({
  name: 'delete',
  summary: 'Delete an ended round, panel or run, or all that match a filter. Output files stay.',
  example: 'surf delete --older-than 90d --dry-run',
  positionals: ['id'],
  ...traits.once,
  input: z.strictObject({
    id: anyId.optional(),
    ...filter.shape,
    older_than: text('TIME', 'Only those that ended longer ago than this (90d)')
      .refine((given) => parseDuration(given) >= 0, `expected ${DURATION_FORMS}`)
      .optional(),
    dry_run: toggle('List them and delete nothing'),
  }),
  output: z.object({
    deleted: z.array(z.string()),
    /** Those that match, but are still needed. */
    kept: z.array(z.object({ id: z.string(), reason: z.string() })),
    dry_run: z.boolean(),
  }),
  text: ({ deleted, kept, dry_run }) =>
    [
      ...deleted,
      ...kept.map(({ id, reason }) => `Kept ${id}: ${reason}.`),
      dry_run ? `A dry run: ${deleted.length} would be deleted.` : `${deleted.length} deleted.`,
    ].join('\n'),
});

export const verify = defineLocalCommand({
  name: 'verify',
  summary: "Check a round's receipt and files, offline.",
  example: 'surf verify ID',
  positionals: ['target'],
  ...offline.reads,
  input: z.strictObject({ target: text('ID|DIR', "A round's id, or a folder that --output-dir wrote") }),
  output: z.object({
    id: z.string(),
    checks: z.array(z.object({ name: z.string(), ok: z.boolean(), detail: z.string() })),
  }),
  text: (output) => checksText(output.checks),
});
