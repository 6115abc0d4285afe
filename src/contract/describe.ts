import { z } from 'zod';
import type { Command } from './define.ts';
import type { FlagMeta } from './fields.ts';
import type { Traits } from './traits.ts';

export interface Parameter {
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
  fromStdin?: boolean;
  isRead?: boolean;
  mayBeEmpty?: boolean;
  hasCommas?: boolean;
  gathers?: boolean;
  /** It is on unless it is turned off, and may be given either way. */
  isOn?: boolean;
}

export interface ManifestEntry<Name extends string = string>
  extends Traits, Pick<Command, 'ignoresSettings' | 'startsBrowser'> {
  runsIn: Command['runsIn'];
  name: Name;
  aliases?: readonly string[];
  summary: string;
  example: string;
  positionals: Parameter[];
  flags: Parameter[];
  /** The fields that a client fills in, and that are no flags. */
  internalFields: string[];
}

type Field = FlagMeta & { type?: string; enum?: string[]; description?: string; default?: string | number | boolean };

export const isCommaList = ({ value = '' }: FlagMeta): boolean => value.includes('[,');

function flagSyntax(field: string, { value, short, default: initial }: Field): string {
  const flag = field.replaceAll('_', '-');
  const letter = short ? `-${short}, ` : '';
  if (value) return `${letter}--${flag} <${value}>`;
  return initial === true ? `--no-${flag}` : `${letter}--${flag}`;
}

/** A declaration as the command line needs it. */
export function describe(command: Omit<Command, 'output' | 'text' | 'needsStore'>): ManifestEntry {
  const { name, aliases, summary, example, positionals = [], input } = command;
  const { runsIn, topic, effect, repeat, step, ignoresSettings, startsBrowser } = command;
  const schema = z.toJSONSchema(input, { io: 'input' });
  const fields = Object.entries(schema.properties as Record<string, Field>).filter(([, { internal }]) => !internal);
  const parameters = fields.map(([field, meta]): Parameter => {
    const word = (meta.value?.includes('|') ? meta.value : field.toUpperCase()) + (meta.type === 'array' ? '...' : '');
    const positional = schema.required?.includes(field) ? `<${word}>` : `[${word}]`;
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
