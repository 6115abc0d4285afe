import { z } from 'zod';
import { DURATION_FORMS, isTimerLength, parseDuration } from './duration.ts';
import { misuse } from '../base/errors.ts';
import { flagOf } from '../base/shell-quote.ts';

export interface Command<Input extends z.ZodObject = z.ZodObject, Output = unknown, Update = unknown> {
  name: string;
  /** Other words for it on the command line. */
  aliases?: readonly string[];
  summary: string;
  /** Null for a command that only our own client calls. */
  example: string | null;
  /** The input fields that the command line takes by position, in order. */
  positionals?: readonly string[];
  input: Input;
  output: z.ZodType<Output>;
  /** What it reports while it runs. */
  update?: z.ZodType<Update>;
  /** True if running it twice does no harm. If false, a caller that loses the reply is told that the outcome is unknown. */
  repeatable?: boolean;
  /** It runs in the caller's own process, and the engine does not offer it. */
  isLocal?: boolean;
  /** Its output for a person. The daemon renders it, so that the command line loads no code for it. */
  text?(output: Output, input: z.output<Input>): string;
  updateText?(update: Update): string;
}

export const isRepeatable = ({ repeatable }: Pick<Command, 'repeatable'>): boolean => repeatable === true;

export function defineCommand<Input extends z.ZodObject, Output, Update = never>(
  command: Command<Input, Output, Update>,
): Command<Input, Output, Update> {
  return command;
}

export function defineLocalCommand<Input extends z.ZodObject, Output, Update = never>(
  command: Command<Input, Output, Update>,
): Command<Input, Output, Update> & { isLocal: true } {
  return { ...command, isLocal: true };
}

/** How the command line shows a field: the word for its value, or not at all when the client fills it in. */
export interface FlagMeta {
  value?: string;
  internal?: boolean;
  /** A letter that also names the flag. */
  short?: string;
  /** Given as `-`, it is read from stdin. */
  fromStdin?: boolean;
  /** A file that is read by its path. The command line first saves a `-` or a `<(…)` to one. */
  isRead?: boolean;
  /** An empty value is meant, and is not an unset shell variable. */
  mayBeEmpty?: boolean;
  /** One value may be several paths, parted by commas. */
  hasCommas?: boolean;
  /** It takes each flag that the command does not declare, as `name=value`. */
  gathers?: boolean;
}

export const text = (value: string, description: string) => z.string().min(1).meta({ value, description });
export const toggle = (description: string) => z.boolean().default(false).describe(description);
export const path = (description: string, value = 'FILE') => text(value, description);
/** A flag that may be given several times. */
export const repeated = (value: string, description: string) =>
  z.array(z.string().min(1)).meta({ value, description: `${description}; may be repeated` });

export const inputFile = (description: string) => path(description).meta({ isRead: true });
export const inputFiles = (description: string) => repeated('FILE', description).meta({ isRead: true });

export const duration = (description: string) =>
  z
    .union([z.string(), z.number()])
    .refine((given) => isTimerLength(parseDuration(given)), `expected ${DURATION_FORMS}, of at most 24 days`)
    .meta({ value: 'TIME', description });

/** What a flag takes, in a person's words rather than the validator's. */
function expectation(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_value':
      return `expected one of: ${issue.values.join(', ')}`;
    case 'invalid_type':
      return issue.expected === 'number' || issue.expected === 'int' ? 'expected a whole number' : undefined;
    case 'too_small':
      return issue.origin === 'string' ? 'expected a value' : `expected at least ${issue.minimum}`;
    case 'too_big':
      return `expected at most ${issue.maximum}${issue.origin === 'string' ? ' characters' : ''}`;
    default:
      return undefined;
  }
}

export function parseInput<Input extends z.ZodObject>(
  command: Pick<Command<Input>, 'name' | 'positionals' | 'input'>,
  input: unknown,
): z.output<Input> {
  const parsed = command.input.safeParse(input, { error: expectation });
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const field = String(issue?.path[0] ?? '');
  const spelt = command.positionals?.includes(field) ? field.toUpperCase() : flagOf(field);
  throw misuse(command.name, `${field ? `${spelt}: ` : ''}${issue?.message}.`);
}

export const cursor = () =>
  text('CURSOR', "The next page: give the last one's `next`")
    .regex(/^\d+(\.\d+)?_\w+$/, 'expected the `next` of an earlier page')
    .optional();
