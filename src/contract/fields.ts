import { z } from 'zod';
import { MAX_DURATION_SECONDS } from '../base/limits.ts';
import { DURATION_FORMS, isTimerLength, parseDuration } from './duration.ts';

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

export const wholeNumber = (value: string, description: string) =>
  z.coerce.number<number | string>().int().min(0).meta({ value, description });
export const ms = (description: string) => wholeNumber('MS', description).max(MAX_DURATION_SECONDS * 1000);

export const stdinField = z.boolean().default(true).describe('Leave stdin unread, rather than send it as context');
export const noInput = z.strictObject({});

export const cursor = () =>
  text('CURSOR', "The next page: give the last one's `next`")
    .regex(/^\d+(\.\d+)?_\w+$/, 'expected the `next` of an earlier page')
    .optional();
