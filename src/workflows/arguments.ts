import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import fastGlob from 'fast-glob';
import { textOf } from '../../machines/workflow/escape.ts';
import type { Fields, Json } from '../../machines/workflow/plan.ts';
import { standIn, type Secrets } from '../../machines/workflow/secrets.ts';
import { SurfError } from '../base/errors.ts';
import { parseJson } from '../base/json-lines.ts';
import { isLimited, outOfScope } from '../home/access/scope.ts';
import type { Argument } from './schema.ts';
import { suggestion } from './source.ts';
import { fieldName } from './step-commands.ts';
import type { SearchRoots } from './search-path.ts';

type Roots = Pick<SearchRoots, 'folder' | 'credential'>;

export type DeclaredArguments = Record<string, Argument>;

export const isSecretWord = (text: string): boolean =>
  /passw|passphrase|credential|(api|access|private)_?key|(secret|token)(?![a-z])|(?<![a-z])(pass(code)?|pwd|t?otp|pin|cv[cv]|jwt)(?![a-z])/i.test(
    fieldName(text),
  );

export const isSecret = (name: string, { secret }: Argument): boolean => secret ?? isSecretWord(name);

export function typeOf({ type, default: initial }: Argument): NonNullable<Argument['type']> {
  if (type) return type;
  if (typeof initial === 'number' || typeof initial === 'boolean') return typeof initial as 'number' | 'boolean';
  return Array.isArray(initial) ? 'list' : initial !== null && typeof initial === 'object' ? 'json' : 'string';
}

function filesNamed(pattern: string, { folder, credential }: Roots): string[] {
  if (isLimited(credential)) throw outOfScope(credential, 'An argument that names files');
  const path = resolve(folder, pattern);
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return [path];
  const found = fastGlob.sync(pattern, {
    cwd: folder,
    absolute: true,
    followSymbolicLinks: false,
    suppressErrors: true,
  });
  if (found.length === 0) throw new SurfError('no_files_matched', `No file matches ${pattern}.`);
  return found.toSorted();
}

const listOf = (words: string[]): Json[] =>
  words.flatMap((word) => {
    const parsed = parseJson(word);
    return Array.isArray(parsed) ? (parsed as Json[]) : word;
  });

/** Converts the words that were given for an argument to its type. Undefined if they do not fit it. */
export function parseArgument(words: string[], argument: Argument): Json | undefined {
  const word = words.at(-1)!;
  switch (typeOf(argument)) {
    case 'string':
      return word;
    case 'number':
      return word.trim() !== '' && Number.isFinite(Number(word)) ? Number(word) : undefined;
    case 'boolean':
      return /^(true|yes|1)$/i.test(word) ? true : /^(false|no|0)$/i.test(word) ? false : undefined;
    case 'json':
      return parseJson(word) as Json | undefined;
    default:
      return listOf(words);
  }
}

export interface GivenArguments {
  /** From the command line: `name=value`, or a bare name for a flag with no value. */
  arg?: string[];
  args?: Record<string, unknown>;
}

/** Checks the given arguments against the declared ones. Each secret is replaced by a stand-in, and returned apart. */
export function bindArguments(declared: DeclaredArguments, given: GivenArguments, roots: Roots, hint: string) {
  const refuse = (message: string, instead = hint): SurfError => new SurfError('bad_usage', message, { hint: instead });
  const names = Object.keys(declared);
  const nameOf = (written: string): string => {
    const name = names.find((one) => fieldName(one) === fieldName(written));
    if (name) return name;
    throw refuse(`There is no flag or argument "${written}".`, suggestion(written, names, hint));
  };
  const words = new Map<string, string[]>();
  for (const pair of given.arg ?? []) {
    const [, written, word] = /^([^=]*)(?:=(.*))?$/s.exec(pair)!;
    const name = nameOf(written!);
    if (word === undefined && typeOf(declared[name]!) !== 'boolean') throw refuse(`--${written} needs a value.`);
    const all = [...(words.get(name) ?? []), word ?? 'true'];
    if (new Set(all).size > 1 && !['list', 'files'].includes(typeOf(declared[name]!)))
      throw refuse(`--${written} is given twice, with different values: give it once.`);
    words.set(name, all);
  }
  for (const [name, value] of Object.entries(given.args ?? {})) {
    const isJson = typeOf(declared[nameOf(name)]!) === 'json';
    words.set(nameOf(name), [isJson ? JSON.stringify(value) : textOf(value as Json)]);
  }
  const missing = names.filter(
    (name) => declared[name]!.required && declared[name]!.default === undefined && !words.has(name),
  );
  if (missing.length > 0) throw refuse(`It needs ${missing.map((name) => `--${name}`).join(' and ')}.`);

  const args: Fields = {};
  const secrets: Secrets = {};
  for (const [name, argument] of Object.entries(declared)) {
    let value = words.has(name) ? parseArgument(words.get(name)!, argument) : argument.default;
    if (value === undefined && words.has(name))
      throw refuse(`--${name} takes a ${typeOf(argument).replace('json', 'JSON value')}.`);
    if (value === undefined) continue;
    if (argument.type === 'files')
      value = [...new Set([value].flat().flatMap((one) => filesNamed(textOf(one), roots)))];
    if (isSecret(name, argument) && textOf(value) !== '') {
      const word = standIn(randomBytes(8).toString('hex'));
      secrets[word] = textOf(value);
      value = word;
    }
    args[name] = value;
  }
  return { args, secrets, defaulted: Object.keys(args).filter((name) => !words.has(name)) };
}
