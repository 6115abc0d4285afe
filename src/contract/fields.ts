import { z } from 'zod';
import { MAX_DURATION_SECONDS } from '../base/limits.ts';
import { DURATION_FORMS, isTimerLength, parseDuration } from './duration.ts';
import type { Wanted } from './references.ts';
import { parseSince, SINCE_FORMS } from './times.ts';
import type { Reach } from './traits.ts';

/** What a field of an input declares beside its type. */
export interface FlagMeta {
  /** The word that help shows for its value. A switch has none. */
  value?: string;
  /** surf's own clients fill it in, so it is no flag. */
  internal?: boolean;
  /** It is a job's id, in place of which `last`, a prefix or a conversation's address will do. */
  refersTo?: Wanted;
  /** It does nothing. It is accepted for other tools' sake, and help leaves it out. */
  isIgnored?: boolean;
  /** A letter that also names the flag. */
  short?: string;
  /** Given as `-`, it is read from stdin. */
  fromStdin?: boolean;
  /** It is a path, to be resolved from the caller's folder: `out` if it is written, `in` if it is only read or named. */
  path?: 'in' | 'out';
  /** What the command reaches when this is given, beyond its own reach and the paths and addresses that it names. */
  reaches?: Reach;
  /** An `in` path whose content is not read: it `only` names something, or it is a folder that means a `project`. */
  names?: 'only' | 'project';
  /** An `out` path that is, or may be, a folder in which the file takes a free name and replaces nothing. */
  takesFreeName?: boolean;
  /** An `out` folder whose files a site names, so that a copy is kept of any that they replace. */
  keepsCopies?: boolean;
  /** The engine reads the file by its path, so the command line first saves a `-` or a `<(…)` to a file. */
  isRead?: boolean;
  /** An empty value is meant, and is not an unset shell variable. */
  mayBeEmpty?: boolean;
  /** The flag may be given without its value, and is then `true`. */
  isValueOptional?: boolean;
  /** One value may be several paths, separated by commas. */
  hasCommas?: boolean;
  /** It takes each flag that the command does not declare, as `name=value`. */
  gathers?: boolean;
  /** Its text is never a password, so `activity` may show it. */
  isPlain?: boolean;
  /** It names a key, which `activity` shows only if the key types no character. */
  isKey?: boolean;
  /** MCP tools do not have it, since a tool answers once and reports its own failure. */
  isTerminalOnly?: boolean;
  /** Why a workflow step may not use it: the run itself queues and awaits a round, or the field runs a shell command. */
  notInStep?: 'runWaits' | 'runsShell';
}

/** The word for a value. A path must be declared by `inputPath` or `outputPath`, which say which way it goes. */
type ValueWord<Word extends string> = Word extends 'FILE' | 'DIR' ? never : Word;

export const text = <Word extends string>(value: ValueWord<Word>, description: string) =>
  z.string().min(1).meta({ value, description });
/** Text that is never a password, such as an address, a selector or a name. */
export const plainText = <Word extends string>(value: ValueWord<Word>, description: string) =>
  text(value, description).meta({ isPlain: true });
export const jobId = (refersTo: Wanted, description: string) => text('ID', description).meta({ refersTo });
export const toggle = (description: string) => z.boolean().default(false).describe(description);
/** One of a few words. Help shows them all as `a|b`, unless `value` gives a shorter word. */
export const choice = <const Words extends readonly string[]>(
  words: Words,
  description: string,
  value = words.join('|'),
) => z.enum(words).meta({ value, description });

/** A flag that does nothing. `why` says why it need not. */
export const ignored = <Schema extends z.ZodType>(schema: Schema, why: string): Schema =>
  schema.meta({ isIgnored: true, description: `Has no effect: ${why}` });
export const ignoredToggle = (why: string) => ignored(z.boolean().default(false), why);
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

/** A time in the past, for `parseSince`. */
export const since = (description: string) =>
  text('TIME', description).refine((given) => !Number.isNaN(parseSince(given, Date.now())), `expected ${SINCE_FORMS}`);

export const wholeNumber = (value: string, description: string) =>
  z.coerce.number<number | string>().int().min(0).meta({ value, description });
export const positiveNumber = (value: string, description: string) =>
  z.coerce.number<number | string>().int().min(1).meta({ value, description });
export const between = (least: number, most: number, value: string, description: string) =>
  z.coerce
    .number<number | string>({ error: `expected a number from ${least} to ${most}` })
    .min(least)
    .max(most)
    .meta({ value, description });
export const ms = (description: string) => wholeNumber('MS', description).max(MAX_DURATION_SECONDS * 1000);

export const stdinField = z.boolean().default(true).describe('Leave stdin unread, rather than send it as context');
/** An id that the caller makes, so that the engine knows the request if it comes again. */
export const callersId = z.string().regex(/^[a-z0-9]{8,40}$/);

/** The input of a command that takes nothing. */
export const noInput = z.strictObject({});

export const cursor = () =>
  text('CURSOR', "The next page: give the last one's `next`")
    .regex(/^\d+(\.\d+)?_\w+$/, 'expected the `next` of an earlier page')
    .optional();
