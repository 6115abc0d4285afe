import { z } from 'zod';
import { misuse } from '../base/errors.ts';
import { MAX_DURATION_SECONDS } from '../base/limits.ts';
import { flagOf } from '../base/shell-quote.ts';
import { DURATION_FORMS, isTimerLength, parseDuration } from './duration.ts';
import { asJson } from './text.ts';
import type { Runtime, Traits } from './traits.ts';

/** Everything about a command but its name, which is its key in the feature's map. */
export interface Declaration<
  Input extends z.ZodObject = z.ZodObject,
  Output = unknown,
  Update = unknown,
> extends Traits {
  /** Other words for it on the command line. */
  aliases?: readonly string[];
  summary: string;
  /** Null for an internal command, which help and the command line do not offer. */
  example: string | null;
  /** The input fields that the command line takes by position, in order. */
  positionals?: readonly string[];
  input: Input;
  output: z.ZodType<Output>;
  /** What it reports while it runs. */
  update?: z.ZodType<Update>;
  runsIn: Runtime;
  /** Whether it uses stored rounds or runs. The daemon then first checks the store, which waits for Redis. */
  needsStore: boolean | ((input: Record<string, unknown>) => boolean);
  /** Its output for a person. The process that runs the command renders it, so the command line loads no code for it. */
  text(output: NoInfer<Output>, input: z.output<Input>): string;
  updateText?(update: NoInfer<Update>): string;
  /** A browser command whose output agents and scripts get as JSON, and not as its text. */
  prefersJson?: boolean;
  /** The tab that it names becomes the one that a workflow's later steps use. */
  choosesTab?: boolean;
  /** It is run for what it prints, so `do 'COMMAND | ask …'` sends that as the round's context. */
  printsContent?: boolean | ((input: Record<string, unknown>) => boolean);
  /** It must work although a setting is wrong, so the command line reads only SURF_HOME for it. */
  ignoresSettings?: boolean;
  /** It starts a browser that would outlive it, so the command line gives it time to clean up. */
  startsBrowser?: boolean;
}

export interface Command<
  Input extends z.ZodObject = z.ZodObject,
  Output = unknown,
  Update = unknown,
> extends Declaration<Input, Output, Update> {
  name: string;
}

/** Gives each declaration its key as its name. */
export function withNames<Declarations extends Record<string, Declaration>>(
  declarations: Declarations,
): { [Name in keyof Declarations]: Declarations[Name] & { name: string } } {
  return Object.fromEntries(
    Object.entries(declarations).map(([name, declaration]) => [name, { ...declaration, name }]),
  ) as never;
}

/** Declares a command that the daemon handles, in `src/commands`. */
export function defineCommand<Input extends z.ZodObject, Output, Update = never>(
  command: Omit<Declaration<Input, Output, Update>, 'runsIn'>,
): Declaration<Input, Output, Update> & { runsIn: 'daemon' } {
  return { ...command, runsIn: 'daemon' };
}

/** Declares a command that the caller's own process handles, in `src/local`. */
export function defineLocalCommand<Input extends z.ZodObject, Output, Update = never>(
  command: Omit<Declaration<Input, Output, Update>, 'runsIn' | 'needsStore'> & { step: 'caller' | { refused: string } },
): Declaration<Input, Output, Update> & { runsIn: 'caller' } {
  return { ...command, runsIn: 'caller', needsStore: false };
}

/** The preset of a command that only surf's own clients call. */
export const internal = {
  example: null,
  step: { refused: "It is for surf's own use." },
  text: asJson,
} as const;

/** How the command line shows a field: the word for its value, or not at all when the client fills it in. */
export interface FlagMeta {
  value?: string;
  internal?: boolean;
  /** A letter that also names the flag. */
  short?: string;
  /** Given as `-`, it is read from stdin. */
  fromStdin?: boolean;
  /** It is a path, which is resolved from the caller's folder: one that is only read or looked at, or one that is written. */
  path?: 'in' | 'out';
  /** A file that is read by its path. The command line first saves a `-` or a `<(…)` to one. */
  isRead?: boolean;
  /** An empty value is meant, and is not an unset shell variable. */
  mayBeEmpty?: boolean;
  /** One value may be several paths, parted by commas. */
  hasCommas?: boolean;
  /** It takes each flag that the command does not declare, as `name=value`. */
  gathers?: boolean;
}

/** The word for a value. A path must be declared by `inputPath` or `outputPath`, which say which way it goes. */
type ValueWord<Word extends string> = Word extends 'FILE' | 'DIR' ? never : Word;

export const text = <Word extends string>(value: ValueWord<Word>, description: string) =>
  z.string().min(1).meta({ value, description });
export const toggle = (description: string) => z.boolean().default(false).describe(description);
/** A flag that may be given several times. */
export const repeated = <Word extends string>(value: ValueWord<Word>, description: string) =>
  z.array(z.string().min(1)).meta({ value, description: `${description}; may be repeated` });

const pathField =
  (path: 'in' | 'out') =>
  (description: string, value: 'FILE' | 'DIR' = 'FILE') =>
    z.string().min(1).meta({ value, description, path });
export const inputPath = pathField('in');
export const outputPath = pathField('out');
export const inputPaths = (description: string) => repeated('PATH', description).meta({ value: 'FILE', path: 'in' });
export const inputFile = (description: string) => inputPath(description).meta({ isRead: true });
export const inputFiles = (description: string) => inputPaths(description).meta({ isRead: true });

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

export const whole = (value: string, description: string) =>
  z.coerce.number<number | string>().int().min(0).meta({ value, description });
export const ms = (description: string) => whole('MS', description).max(MAX_DURATION_SECONDS * 1000);

export const stdinField = z.boolean().default(true).describe('Leave stdin unread, rather than send it as context');
export const noInput = z.strictObject({});

export const cursor = () =>
  text('CURSOR', "The next page: give the last one's `next`")
    .regex(/^\d+(\.\d+)?_\w+$/, 'expected the `next` of an earlier page')
    .optional();
