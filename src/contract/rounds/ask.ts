import { z } from 'zod';
import { storedFileSchema } from '../../../machines/round/stored-files.ts';
import { batchFields } from './batch-fields.ts';
import { defineCommand, presets } from '../define.ts';
import {
  callersId,
  duration,
  inputFiles,
  inputPath,
  outputPath,
  positiveNumber,
  stdinField,
  text,
  toggle,
} from '../fields.ts';
import { providerField, siteName } from '../sites/fields.ts';
import { tabChoice } from '../tabs/fields.ts';
import { sourceCheckFields } from '../web/source-check.ts';
import { contextFields, contextManifest } from './context.ts';
import { answerFile, fileSet, roundId, sentinel, waitTimeout } from './fields.ts';
import { modeFields } from './modes.ts';
import { roundView } from './views.ts';

const traits = presets({ topic: 'rounds', step: 'round', needsStore: true, reaches: 'rounds' });

const runWaits = { notInStep: 'runWaits' };

const askFields = {
  prompt: z.string().describe('What to ask; without it, --input or stdin; - is stdin').optional(),
  input: inputPath(
    'Read the prompt from this file. With -, wait for stdin: the prompt, or else its context',
  ).optional(),
  stdin: stdinField,
  provider: providerField.optional(),
  profile: text('NAME[,NAME]', 'The browser profile or, of several, the first that is free').optional(),
  model: text('MODEL', "The model, as `surf models` lists it; else your default, or the account's own")
    .max(100)
    .optional(),
  effort: text('EFFORT', 'How hard it thinks: instant, medium, high, xhigh or pro').optional(),
  reasoning: text('EFFORT', 'The same as --effort').optional(),
  file: inputFiles('Attach this file').meta({ reaches: 'uploads' }).optional(),
  /** Files that `stash` has taken, or texts to attach as files. */
  attachments: z
    .array(z.union([storedFileSchema, z.object({ name: z.string().min(1), text: z.string() })]))
    .meta({ internal: true, reaches: 'uploads' })
    .optional(),
  output: answerFile,
  detach: toggle("Print the round's id and return at once").meta(runWaits),
  key: text('KEY', 'Return the round that already has this key instead of asking again').max(200).optional(),
  again: toggle('Start a new round even if the same one is under way').meta(runWaits),
  timeout: waitTimeout.meta(runWaits),
  deadline: duration('Give up this long after the site has taken the prompt').default('90m'),
  label: text('LABEL', 'A name to find the round by').max(200).optional(),
  rollover: z.boolean().default(true).describe('Fail, rather than move to a new chat, if the conversation is full'),
  ...modeFields,
  ...sourceCheckFields,
  dry_run: toggle('Show what would be sent, and queue nothing').meta(runWaits),
  ...contextFields,
  context: contextManifest.meta({ internal: true }).optional(),
  /** With `--with-url`: a hash of the prompt and its context, in which a page counts by its address and not its text. */
  stable_hash: z.string().max(64).meta({ internal: true }).optional(),
  request_id: callersId.meta({ internal: true }).optional(),
  /** An output that exists and must stay. The request may then only attach to its round, and writes nothing. */
  taken_output: z.string().meta({ internal: true }).optional(),
  expires_at: z.number().meta({ internal: true }).optional(),
};

const queuedRound = roundView.extend({
  attached: z.boolean(),
  /** With `--follow-up`, the rounds before this one. */
  earlier_ids: z.array(z.string()).optional(),
});

export const askCommands = {
  ask: defineCommand({
    summary: 'Put a prompt to a chat site and print the answer.',
    example: 'surf ask "Name three uses of a Bloom filter" --output answer.md',
    positionals: ['prompt'],
    ...traits.deduplicated,
    starts: 'rounds',
    input: z.strictObject({
      ...askFields,
      provider: siteName('The site, as `surf providers` lists it, or several for a panel', 'NAME[,NAME]').optional(),
      quorum: positiveNumber(
        'N',
        'End a panel once this many sites have answered; by default, wait for all',
      ).optional(),
      judge: siteName("Then have this site compare a panel's answers").optional(),
      url: text('URL', 'Go on in this conversation, in a tab of ours').optional(),
      ...tabChoice.shape,
      sentinel: sentinel('In place of a minted one').meta({ internal: true }).optional(),
      file_set: fileSet.meta({ internal: true, reaches: 'files' }).optional(),
      ...batchFields,
      output_dir: outputPath("Write a batch's answers and their index to this folder", 'DIR').optional(),
    }),
    output: queuedRound,
    text: ({ id }) => id,
  }),
  follow: defineCommand({
    summary: "Ask a further question in a round's or a panel's conversation.",
    example: 'surf follow ID "Now as a table"',
    positionals: ['id', 'prompt'],
    ...traits.deduplicated,
    starts: 'rounds',
    input: z.strictObject({
      id: roundId,
      ...askFields,
      provider: text('NAME[,NAME]', 'Go on at this site, or at several, and take the conversation along').optional(),
      /** `last` or an address, if the id was given so. */
      named_as: z.string().meta({ internal: true }).optional(),
    }),
    output: queuedRound,
    text: ({ id }) => id,
  }),
};
