import { z } from 'zod';
import { parseJson } from '../../base/json-lines.ts';
import { MAX_OUTPUT_BYTES } from '../../base/limits.ts';
import type { Declaration } from '../define.ts';
import { ignoredToggle, ms, plainText, wholeNumber } from '../fields.ts';
import { withTarget, type WithTarget } from '../tabs/fields.ts';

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
  target: plainText('ELEMENT', 'A ref (e5, @e5), a CSS selector, or text=WORDS').optional(),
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

export const cutNote = ({ total_bytes, next_offset }: Omit<CappedText, 'text'>): string =>
  next_offset === null
    ? ''
    : `\n[Cut at byte ${next_offset} of ${total_bytes}. For the rest, add --offset ${next_offset} or raise --max-bytes.]`;

export interface PageOptions<Input = never> {
  /** Whether, with this input, a command that `changes` only reads. */
  onlyReads?(input: Input): boolean;
  /** It runs no script in the page, so an open dialog does not hold it up. */
  despiteDialog?: boolean;
  /** It is about the whole tab, and so runs even if the chosen frame has gone. */
  ignoresFrame?: boolean;
  /** It may press the mouse, and so is told whether that would raise a window. */
  presses?: boolean;
  /** With no tab named and none current, it opens one rather than use the person's. */
  opensTab?: boolean;
  /** How many milliseconds it takes on purpose, beyond its timeout. */
  lasts?(input: Input): number;
}

type PageDeclaration<Input extends z.ZodObject = z.ZodObject, Output = unknown, Update = unknown> = Declaration<
  Input,
  Output,
  Update
> &
  PageOptions<z.output<Input>> & { runsIn: 'page' };

export type PageCommand = PageDeclaration & { name: string };

export const effectOf = (command: PageCommand, input: object): PageCommand['effect'] =>
  command.onlyReads?.(input as never) ? 'reads' : command.effect;

const onPage = { runsIn: 'page', step: 'page', needsStore: false } as const;

/** Declares a command that the worker handles on a page, in `workers/page`. It gets the flags that name a tab. */
export function definePageCommand<Fields extends z.ZodRawShape, Output, Update = never>({
  fields,
  ...command
}: Omit<PageDeclaration<WithTarget<NoInfer<Fields>>, Output, Update>, 'input' | keyof typeof onPage> & {
  fields: Fields;
}): PageDeclaration<WithTarget<Fields>, Output, Update> {
  return { ...onPage, ...command, input: withTarget(fields) };
}

// Actions

export const dialogView = z.object({ type: z.string(), message: z.string(), default_value: z.string() });
export type DialogView = z.infer<typeof dialogView>;

export const dialogText = ({ type, message }: DialogView): string =>
  `A dialog is open (${type}): ${JSON.stringify(message)}. Answer it with dialog.accept or dialog.dismiss.`;

export const actionFields = {
  diff: z.boolean().default(true).describe('Do not wait for what the action changes, or report it'),
  settle: ms('Wait up to this long for the page to be quiet for 100 ms').max(30_000).optional(),
};
export type ActionInput = z.output<z.ZodObject<typeof actionFields>>;

export const actionReport = z.object({
  did: z.string(),
  /** Null with `--no-diff`. `uncertain`: it was done, and nothing was seen to come of it. */
  verdict: z.enum(['succeeded', 'uncertain', 'needs_human', 'blocked']).nullable(),
  reason: z.string().nullable(),
  /** Lines that start with `+`, `-` or `~`. */
  changes: z.array(z.string()),
  more_changes: z.int(),
  url: z.string(),
  dialog: dialogView.nullable(),
  tab_id: z.int(),
});
export type ActionReport = z.infer<typeof actionReport>;

export function reportText({ did, verdict, reason, changes, more_changes, dialog }: ActionReport): string {
  return [
    `${verdict ? `${verdict}: ` : ''}${did}${reason ? ` ${reason}` : ''}`,
    ...changes,
    ...(more_changes > 0 ? [`… ${more_changes} more. See the page with: surf read`] : []),
    ...(dialog ? [dialogText(dialog)] : []),
  ].join('\n');
}

/** Declares a page command that acts, and then reports what changed. Unless it says otherwise, it is never repeated. */
export function defineAction<Fields extends z.ZodRawShape>({
  fields,
  ...command
}: Pick<Declaration, 'aliases' | 'summary' | 'example' | 'positionals'> &
  Partial<Pick<Declaration, 'topic' | 'effect'>> & { repeat?: 'asStep' } & Partial<
    PageOptions<z.output<z.ZodObject<NoInfer<Fields>>>>
  > & { fields: Fields }): PageDeclaration<WithTarget<Fields & typeof actionFields>, ActionReport, never> {
  const input = withTarget({ ...fields, ...actionFields });
  return {
    ...onPage,
    topic: 'act',
    effect: 'changes',
    repeat: 'never',
    ...command,
    input,
    output: actionReport,
    text: reportText,
  } as never;
}
