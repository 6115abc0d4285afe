import { z } from 'zod';
import { text, toggle, type Command } from '../define.ts';
import { MAX_DURATION_SECONDS, MAX_OUTPUT_BYTES } from '../../base/limits.ts';
import { parseJson } from '../../base/json-lines.ts';
import { tabFields } from '../tabs/site-tabs.ts';

const MAX_LISTED = 1000;

export const whole = (value: string, description: string) =>
  z.coerce.number<number | string>().int().min(0).meta({ value, description });
export const ms = (description: string) => whole('MS', description).max(MAX_DURATION_SECONDS * 1000);

/** A list that the command line gives as JSON. */
export const jsonList = <Item extends z.ZodType>(item: Item, description: string) =>
  z
    .union([z.array(z.unknown()), z.string()])
    .transform((given) => (typeof given === 'string' ? parseJson(given) : given))
    .pipe(z.array(item, 'expected a JSON list').min(1).max(MAX_LISTED))
    .meta({ value: 'JSON', description, fromStdin: true });

export const trusted = toggle('Accepted: input is always trusted');

export const bindingName = (description: string) =>
  text('NAME', description).regex(/^[\w.-]{1,100}$/, 'expected up to 100 letters, digits, _, . and -');

/** Which tab a browser command means, and how it waits for it. */
export const targetFields = {
  tab_id: tabFields.tab_id,
  tab: text('MATCH', 'Use the tab with this name, or the only one with this in its address or title').optional(),
  session: bindingName("Use this session's tab (default: SURF_SESSION)").optional(),
  window_id: whole('N', "Use this window's front tab").optional(),
  profile: text('NAME', 'Look for the tab in this profile').optional(),
  expect_url: tabFields.expect_url,
  expect_title: tabFields.expect_title,
  wait: z.boolean().default(true).describe('Fail with tab_busy rather than queue behind another command'),
  timeout: ms('Give up after this long (default: SURF_PAGE_TIMEOUT_SECONDS)').min(1).optional(),
  auto_capture: toggle('On a failure, save a screenshot and add the latest console errors'),
  reveal: toggle('Show cookies, tokens and passwords'),
  soft_fail: toggle('Report a failure as a warning, and exit with 0'),
};
export type TargetInput = Partial<z.output<z.ZodObject<typeof targetFields>>>;

export const elementFields = {
  target: text('ELEMENT', 'A ref (e5, @e5), a CSS selector, or text=WORDS').optional(),
  ref: text('REF', 'The element, by its ref from `surf read`').optional(),
  selector: text('CSS', 'The element, by a selector that matches only it').optional(),
};
export type ElementInput = z.output<z.ZodObject<typeof elementFields>>;

export const DEFAULT_OUTPUT_BYTES = 50_000;

export const capFields = {
  max_bytes: whole('N', 'Cut the output at this size').min(4).max(MAX_OUTPUT_BYTES).default(DEFAULT_OUTPUT_BYTES),
  offset: whole('N', 'Start the output at this byte').default(0),
};

export const cappedText = z.object({ text: z.string(), total_bytes: z.int(), next_offset: z.int().nullable() });
export type CappedText = z.infer<typeof cappedText>;

export const cutNote = ({ total_bytes, next_offset }: Omit<CappedText, 'text'>): string =>
  next_offset === null
    ? ''
    : `\n[Cut at byte ${next_offset} of ${total_bytes}. For the rest, add --offset ${next_offset} or raise --max-bytes.]`;

export interface PageTraits<Input = never> {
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

type WithTarget<Fields extends z.ZodRawShape> = z.ZodObject<
  Omit<typeof targetFields, keyof Fields> & Fields,
  z.core.$strict
>;

export type PageCommand<Input extends z.ZodObject = z.ZodObject, Output = unknown, Update = unknown> = Command<
  Input,
  Output,
  Update
> &
  PageTraits<z.output<Input>> & { runsIn: 'page' };

export const effectOf = (command: PageCommand, input: object): PageCommand['effect'] =>
  command.onlyReads?.(input as never) ? 'reads' : command.effect;

const onPage = { runsIn: 'page', step: 'page', needsStore: false } as const;

/** A command's own fields, then those that name its tab. */
export function withTarget<Fields extends z.ZodRawShape>(fields: Fields): WithTarget<Fields> {
  return z.strictObject({ ...fields, ...targetFields, ...fields }) as never;
}

/** Declares a command that the worker handles on a page, in `workers/page`. It gets the flags that name a tab. */
export function definePageCommand<Fields extends z.ZodRawShape, Output, Update = never>({
  fields,
  ...command
}: Omit<PageCommand<WithTarget<NoInfer<Fields>>, Output, Update>, 'input' | keyof typeof onPage> & {
  fields: Fields;
}): PageCommand<WithTarget<Fields>, Output, Update> {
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
}: Pick<Command, 'name' | 'aliases' | 'summary' | 'example' | 'positionals'> &
  Partial<Pick<Command, 'topic' | 'effect'>> & { repeat?: 'asStep' } & Partial<
    PageTraits<z.output<z.ZodObject<NoInfer<Fields>>>>
  > & { fields: Fields }): PageCommand<WithTarget<Fields & typeof actionFields>, ActionReport, never> {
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
