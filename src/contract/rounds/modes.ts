import { z } from 'zod';
import { valueKinds } from '../../../machines/round/modes.ts';
import { between, choice, outputPath, positiveNumber, repeated, text } from '../fields.ts';

export const MAX_FOLLOW_UPS = 20;
export const MAX_CONTINUATIONS = 3;
export const POWER_STOPS = 6;

const flag = (description: string) => z.boolean().describe(description).optional();

export const saveFields = {
  output_image: outputPath('Write the generated image here, and any others as NAME-2, NAME-3').optional(),
  output_zip: outputPath('Write the generated zip here').optional(),
  download_dir: outputPath('Write the generated files and images to this folder', 'DIR')
    .meta({ keepsCopies: true })
    .optional(),
};

export const auditFields = {
  require_source_audit: flag('Ask for a source beside each claim, and fail if claims have none'),
  source_audit_ratio: between(0, 1, 'SHARE', 'The share of claims that must have a source; by default 1').optional(),
  source_audit_scope: text('TEXT', 'What was searched, for claims that nothing was found').optional(),
  source_audit_date: text('DATE', 'When it was searched').optional(),
};

/** The flags that make a round's result a value, in place of the answer's whole text. */
export const valueFields = {
  /** The caller reads a file, and the engine gets the object. */
  schema: z
    .union([z.string().min(1), z.looseObject({})], 'expected a JSON Schema object, or its file')
    .meta({ value: 'FILE', path: 'in' })
    .describe('Ask for JSON that matches this JSON Schema, and once for a repair; the result is the value')
    .optional(),
  extract: choice(valueKinds, "The result is the answer's JSON, or the content of its code block").optional(),
};

/** The flags of `ask` and `follow` that make a round more than a plain one. */
export const modeFields = {
  ...valueFields,
  ...saveFields,
  require_attachment: repeated('PATTERN', 'Fail unless the answer has a file that matches this').optional(),
  code: flag('Ask for a project as a zip with a plan file, and fail without one'),
  multi_zip: flag('With --code, ask for one zip for each deliverable'),
  research: choice(['deep'], 'Run Deep Research; the answer is its report').optional(),
  web_search: flag('Choose the web search tool, and keep its citations as links'),
  github: flag('Choose the GitHub tool, which must be connected'),
  aspect_ratio: z
    .string()
    .regex(/^[1-9]\d?:[1-9]\d?$/, 'expected a ratio such as 16:9')
    .meta({ value: 'W:H', description: 'With --output-image, ask in the prompt for this shape' })
    .optional(),
  youtube: text('URL', 'Ask about this YouTube video').optional(),
  work: flag('Start the chat in Work rather than Chat'),
  power: positiveNumber('N', `With --work, the stop of its slider, from 1 to ${POWER_STOPS}`)
    .max(POWER_STOPS)
    .optional(),
  temporary: flag('Use a temporary chat, which cannot be followed or recovered'),
  archive: flag('Archive the conversation once the answer is captured'),
  auto_continue: flag(`If the answer is cut off, ask for the rest, up to ${MAX_CONTINUATIONS} times`),
  follow_up: repeated('PROMPT', 'Ask this next in the same conversation; the last answer is the result').optional(),
  ...auditFields,
  /** A digest of what is asked after this round, so that only the same series attaches to it. */
  series: z.string().meta({ internal: true }).optional(),
  /** Fail, and send nothing, if the conversation has moved on from the round that is followed. */
  follows_directly: z.boolean().meta({ internal: true }).optional(),
  first_id: z.string().meta({ internal: true }).optional(),
};
