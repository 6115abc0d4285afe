import { z } from 'zod';
import type { Command } from './define.ts';
import type { FlagMeta } from './fields.ts';
import type { Traits } from './traits.ts';

/** A positional or a flag of the command line. */
export interface Parameter extends Pick<
  FlagMeta,
  'fromStdin' | 'isRead' | 'mayBeEmpty' | 'hasCommas' | 'gathers' | 'isIgnored' | 'refersTo'
> {
  /** The input field that it fills. */
  field: string;
  /** As help shows it: `--output <FILE>`, `[PROMPT]`. */
  syntax: string;
  description: string;
  /** Whether it is a path, to be resolved from the caller's folder. */
  isPath: boolean;
  /** Whether each use adds to a list. */
  isRepeated: boolean;
  /** Whether its one value is a list with commas, which each use adds to. */
  isList?: boolean;
  /** The values that it takes, if they can be listed. */
  choices?: string[];
  /** It is on unless it is turned off, and may be given either way. */
  isOn?: boolean;
}

/** A command in the manifest. */
export interface ManifestEntry<Name extends string = string>
  extends Traits, Pick<Command, 'aliases' | 'summary' | 'runsIn' | 'ignoresSettings' | 'startsBrowser'> {
  name: Name;
  example: string;
  positionals: Parameter[];
  flags: Parameter[];
  /** The fields that a client fills in, and that are no flags. */
  internalFields: string[];
}

/** A field's JSON Schema, with what it declares. */
export type FieldSchema = FlagMeta & {
  type?: string;
  enum?: string[];
  description?: string;
  default?: string | number | boolean;
};

export const isCommaList = ({ value = '' }: FlagMeta): boolean => value.includes('[,');

function flagSyntax(field: string, { value, isValueOptional, short, default: initial }: FieldSchema): string {
  const flag = field.replaceAll('_', '-');
  const letter = short ? `-${short}, ` : '';
  if (value) return `${letter}--${flag} ${isValueOptional ? `[${value}]` : `<${value}>`}`;
  return initial === true ? `--no-${flag}` : `${letter}--${flag}`;
}

type Fields = Record<string, FieldSchema & { isRequired: boolean }>;

const schemas = new WeakMap<z.ZodObject, { all: Fields; offered: Fields }>();

function schemasOf(input: z.ZodObject): { all: Fields; offered: Fields } {
  if (!schemas.has(input)) {
    const { properties, required = [] } = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
    const all = Object.entries(properties as Record<string, FieldSchema>).map(
      ([name, field]) => [name, { ...field, isRequired: required.includes(name) }] as const,
    );
    const offered = all.filter(([, { internal }]) => !internal);
    schemas.set(input, { all: Object.fromEntries(all), offered: Object.fromEntries(offered) });
  }
  return schemas.get(input)!;
}

/** The fields of a command's input, without the internal ones. */
export const fieldsOf = ({ input }: Pick<Command, 'input'>): Fields => schemasOf(input).offered;
export const allFieldsOf = ({ input }: Pick<Command, 'input'>): Fields => schemasOf(input).all;

/** Each field of an input, with the kind of job that it names, if any. */
export const idFieldsOf = (command: Pick<Command, 'input'>) =>
  Object.entries(allFieldsOf(command)).map(([field, { refersTo }]) => ({ field, refersTo }));

/** A declaration as plain data, which is all that the command line loads of it. */
export function describe(command: Omit<Command, 'output' | 'text' | 'needsStore'>): ManifestEntry {
  const { name, aliases, summary, example, positionals = [], input } = command;
  const { runsIn, topic, effect, repeat, step, ignoresSettings, startsBrowser } = command;
  const fields = Object.entries(fieldsOf(command));
  const parameters = fields.map(([field, meta]): Parameter => {
    const word = (meta.value?.includes('|') ? meta.value : field.toUpperCase()) + (meta.type === 'array' ? '...' : '');
    const positional = meta.isRequired ? `<${word}>` : `[${word}]`;
    const initial = ['string', 'number'].includes(typeof meta.default) ? ` (default: ${meta.default})` : '';
    return {
      field,
      syntax: positionals.includes(field) ? positional : flagSyntax(field, meta),
      description: `${meta.description}${initial}`,
      isPath: meta.path !== undefined,
      isRepeated: meta.type === 'array',
      isList: isCommaList(meta) || undefined,
      choices: meta.enum,
      fromStdin: meta.fromStdin,
      isRead: meta.isRead,
      mayBeEmpty: meta.mayBeEmpty,
      hasCommas: meta.hasCommas,
      gathers: meta.gathers,
      refersTo: meta.refersTo,
      isIgnored: meta.isIgnored,
      isOn: meta.default === true || undefined,
    };
  });
  return {
    name,
    aliases,
    runsIn,
    topic,
    effect,
    repeat,
    step,
    ignoresSettings,
    startsBrowser,
    summary,
    example: example ?? '',
    positionals: positionals.flatMap((field) => parameters.filter((parameter) => parameter.field === field)),
    flags: parameters.filter(({ field }) => !positionals.includes(field)),
    internalFields: Object.keys(input.shape).filter((name) => !fields.some(([field]) => field === name)),
  };
}
