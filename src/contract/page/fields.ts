import { z } from 'zod';
import { parseJson } from '../../base/json-lines.ts';
import { MAX_OUTPUT_BYTES } from '../../base/limits.ts';
import { ignoredToggle, plainText, wholeNumber } from '../fields.ts';

const MAX_LISTED = 1000;

/** A list that the command line gives as JSON. */
export const jsonList = <Item extends z.ZodType>(item: Item, description: string) =>
  z
    .union([z.array(z.unknown()), z.string()])
    .transform((given) => (typeof given === 'string' ? parseJson(given) : given))
    .pipe(z.array(item, 'expected a JSON list').min(1).max(MAX_LISTED))
    .meta({ value: 'JSON', description, fromStdin: true });

export const trusted = ignoredToggle('input is always trusted');

export const elementFields = {
  target: plainText(
    'ELEMENT',
    'A ref (e5), or a selector: CSS, text=WORDS, role=button[name="Save"], XPath',
  ).optional(),
  ref: plainText('REF', 'The element, by its ref from `surf read`').optional(),
  selector: plainText('CSS', 'The element, by a selector that matches only it').optional(),
};
export type ElementInput = z.output<z.ZodObject<typeof elementFields>>;

export const DEFAULT_OUTPUT_BYTES = 50_000;

export const capFields = {
  max_bytes: wholeNumber('N', 'Cut the output at this size').min(4).max(MAX_OUTPUT_BYTES).default(DEFAULT_OUTPUT_BYTES),
  offset: wholeNumber('N', 'Start the output at this byte').default(0),
};

export const cappedText = z.object({ text: z.string(), total_bytes: z.int(), next_offset: z.int().nullable() });
export type CappedText = z.infer<typeof cappedText>;

export const cutNote = ({ total_bytes, next_offset }: Omit<CappedText, 'text'>, caution = ''): string =>
  next_offset === null
    ? ''
    : `\n[Cut at byte ${next_offset} of ${total_bytes}. For the rest, add --offset ${next_offset} or raise --max-bytes.${caution}]`;
