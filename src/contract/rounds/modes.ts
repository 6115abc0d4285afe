import { z } from 'zod';
import { storedFileSchema } from '../../../machines/round/stored-files.ts';
import { defineCommand, duration, inputFiles, outputPath, repeated, text, toggle } from '../define.ts';
import { tabFields } from '../tabs/site-tabs.ts';
import { roundView } from './views.ts';
import { presets } from '../traits.ts';
import { roundText } from './text.ts';

export const MAX_FOLLOW_UPS = 20;
export const MAX_CONTINUATIONS = 3;
export const POWER_STOPS = 6;

const flag = (description: string) => z.boolean().describe(description).optional();

export const saveFields = {
  output_image: outputPath('Write the generated image here, and any others as NAME-2, NAME-3').optional(),
  output_zip: outputPath('Write the generated zip here').optional(),
  download_dir: outputPath('Write the generated files and images to this folder', 'DIR').optional(),
};

export const auditFields = {
  require_source_audit: flag('Ask for a source beside each claim, and fail if claims have none'),
  source_audit_ratio: z.coerce
    .number<number | string>({ error: 'expected a number from 0 to 1' })
    .min(0)
    .max(1)
    .meta({ value: 'SHARE', description: 'The share of claims that must have a source; by default 1' })
    .optional(),
  source_audit_scope: text('TEXT', 'What was searched, for claims that nothing was found').optional(),
  source_audit_date: text('DATE', 'When it was searched').optional(),
};

/** The flags of `ask` and `follow` that make a round more than a plain one. */
export const modeFields = {
  ...saveFields,
  require_attachment: repeated('PATTERN', 'Fail unless the answer has a file that matches this').optional(),
  code: flag('Ask for a project as a zip with a plan file, and fail without one'),
  multi_zip: flag('With --code, ask for one zip for each deliverable'),
  research: z
    .enum(['deep'])
    .meta({ value: 'deep', description: 'Run Deep Research; the answer is its report' })
    .optional(),
  web_search: flag('Choose the web search tool, and keep its citations as links'),
  github: flag('Choose the GitHub tool, which must be connected'),
  aspect_ratio: z
    .string()
    .regex(/^[1-9]\d?:[1-9]\d?$/, 'expected a ratio such as 16:9')
    .meta({ value: 'W:H', description: 'With --output-image, ask in the prompt for this shape' })
    .optional(),
  youtube: text('URL', 'Ask about this YouTube video').optional(),
  work: flag('Start the chat in Work rather than Chat'),
  power: z.coerce
    .number<number | string>()
    .int()
    .min(1)
    .max(POWER_STOPS)
    .meta({ value: 'N', description: `With --work, the stop of its slider, from 1 to ${POWER_STOPS}` })
    .optional(),
  temporary: flag('Use a temporary chat, which cannot be followed or recovered'),
  archive: flag('Archive the conversation once the answer is captured'),
  auto_continue: flag(`If the answer is cut off, ask for the rest, up to ${MAX_CONTINUATIONS} times`),
  follow_up: repeated('PROMPT', 'Ask this next in the same conversation; the last answer is the result').optional(),
  ...auditFields,
  /** A digest of what is asked after this round, so that only the same series attaches to it. */
  series: z.string().meta({ internal: true }).optional(),
  first_id: z.string().meta({ internal: true }).optional(),
};

/** Each call queues a new round, so neither may be sent twice. */
const traits = presets({ topic: 'rounds', step: 'caller', needsStore: true });

const profile = text('NAME', 'The browser profile').optional();
const timeout = duration('Stop waiting after this long; the work goes on').optional();

export const download = defineCommand({
  name: 'download',
  summary: "Fetch the files that a conversation's answers link to; never sends.",
  example: 'surf download --url https://chatgpt.com/c/6a0097ff-e7e0-83ea-93c2-3a6b88e2a67f --match .zip --output-dir .',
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
});

export const sources = defineCommand({
  name: 'sources',
  summary: "List a project's sources, after adding any files that are given.",
  example: 'surf sources https://chatgpt.com/g/g-p-0123456789abcdef0123456789abcdef/project --file notes.md',
  positionals: ['url'],
  ...traits.once,
  input: z.strictObject({
    url: text('URL', "The project's address"),
    file: inputFiles('Add this file, unless the project has one of that name').optional(),
    attachments: z.array(storedFileSchema).meta({ internal: true }).optional(),
    allow_sensitive: toggle('Add a file although it is a secret'),
    dry_run: toggle('Check the address and the files, and change nothing'),
    profile,
    timeout,
  }),
  output: roundView,
  text: roundText,
});
