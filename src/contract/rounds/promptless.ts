import { z } from 'zod';
import { storedFileSchema } from '../../../machines/round/stored-files.ts';
import { defineCommand, presets } from '../define.ts';
import { duration, inputFiles, outputPath, repeated, text, toggle } from '../fields.ts';
import { providerField } from '../sites/fields.ts';
import { tabFields } from '../tabs/fields.ts';
import { answerFile, sentinel, waitTimeout } from './fields.ts';
import { roundText } from './text.ts';
import { roundView } from './views.ts';

const traits = presets({ topic: 'rounds', step: 'caller', needsStore: true, reaches: 'rounds' });

const profile = text('NAME', 'The browser profile').optional();
const timeout = duration('Stop waiting after this long; the work goes on').optional();

/** The commands that queue a round which sends no prompt. */
export const promptlessCommands = {
  extract: defineCommand({
    summary: 'Collect the answer that ends in a sentinel, from the store or from an open tab; never sends.',
    example: "surf extract '<<<WEBGPT_DONE:20260510T123456Z:8f41c2ab>>>' --tab-id 837343233",
    positionals: ['sentinel'],
    ...traits.deduplicated,
    starts: 'rounds',
    input: z.strictObject({
      sentinel: sentinel('The line that the message asked its answer to end with'),
      ...tabFields,
      provider: providerField.optional(),
      profile: text('NAME', 'Look for the tab only in this profile').optional(),
      output: answerFile,
      timeout: waitTimeout,
      deadline: duration('Give up on an answer that is still being written after this long').default('90m'),
    }),
    output: roundView,
    text: roundText,
  }),
  download: defineCommand({
    summary: "Fetch the files that a conversation's answers link to; never sends.",
    example:
      'surf download --url https://chatgpt.com/c/6a0097ff-e7e0-83ea-93c2-3a6b88e2a67f --match .zip --output-dir .',
    // Each call queues a new round, so it may not be sent twice. The same holds for `sources`.
    ...traits.once,
    input: z.strictObject({
      url: text('URL', 'The conversation, which is opened in a tab of ours').optional(),
      ...tabFields,
      match: repeated('PATTERN', 'Only files that match this, of which there must be one').optional(),
      output: outputPath('Write the newest such file here').optional(),
      output_dir: outputPath('Write the files to this folder, under their own names', 'DIR').optional(),
      profile,
      timeout,
    }),
    output: roundView,
    text: roundText,
  }),
  sources: defineCommand({
    summary: "List a project's sources, after adding any files that are given.",
    example: 'surf sources https://chatgpt.com/g/g-p-0123456789abcdef0123456789abcdef/project --file notes.md',
    positionals: ['url'],
    ...traits.once,
    input: z.strictObject({
      url: text('URL', "The project's address"),
      file: inputFiles('Add this file, unless the project has one of that name').optional(),
      attachments: z.array(storedFileSchema).meta({ internal: true, reaches: 'uploads' }).optional(),
      allow_sensitive: toggle('Add a file although it is a secret'),
      dry_run: toggle('Check the address and the files, and change nothing'),
      profile,
      timeout,
    }),
    output: roundView,
    text: roundText,
  }),
};
