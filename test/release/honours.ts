import { isDeepStrictEqual } from 'node:util';

export type Schema = Record<string, any>;

/** One promise: what a program may give, what it may expect back, or a fact that stays as it is. */
export type Term = { takes: Schema } | { gives: Schema } | { is: unknown };
export type Contract = Record<string, Term>;

interface Comparison {
  /** An input may only widen. An output may only narrow, but may gain fields and words. */
  isInput: boolean;
  roots: [old: Schema, now: Schema];
  /** What each pair has shown, or nothing yet while it is being compared: a schema may contain itself. */
  found: Map<Schema, Map<Schema, string[]>>;
}

const FLOORS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems'];
const CEILINGS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems'];

/** The alternatives of a schema, each of one type. */
function branchesOf(schema: Schema, root: Schema): Schema[] {
  if (schema.$ref) {
    const path: string[] = schema.$ref.split('/').slice(1);
    return branchesOf(
      path.reduce((part, name) => part[name], root),
      root,
    );
  }
  const choices: Schema[] | undefined = schema.anyOf ?? schema.oneOf;
  if (choices) return choices.flatMap((choice) => branchesOf(choice, root));
  const words = 'const' in schema ? { enum: [schema.const] } : {};
  return [schema.type].flat().map((type) => ({ ...schema, ...words, type }));
}

function narrowings(old: Schema, now: Schema): string[] {
  return [
    ...FLOORS.filter((bound) => now[bound] > (old[bound] ?? -Infinity)),
    ...CEILINGS.filter((bound) => now[bound] < (old[bound] ?? Infinity)),
    ...['pattern', 'format'].filter((rule) => now[rule] && now[rule] !== old[rule]),
    ...(now.enum && !old.enum?.every((word: unknown) => now.enum.includes(word)) ? ['choices'] : []),
    ...(now.additionalProperties === false && old.additionalProperties !== false ? ['fields'] : []),
  ];
}

function compareBranch(old: Schema, now: Schema, at: string, how: Comparison): string[] {
  const [wide, narrow] = how.isInput ? [now, old] : [old, now];
  if (wide.type && wide.type !== narrow.type && !(wide.type === 'number' && narrow.type === 'integer'))
    return [`${at} has changed its type`];
  const [more, fewer]: string[][] = [wide.required ?? [], narrow.required ?? []];
  const lostWords = old.enum && now.enum && old.enum.some((word: unknown) => !now.enum.includes(word));
  const own = how.isInput ? narrowings(old, now).map((rule) => `${at} is narrower in its ${rule}`) : [];
  return [
    ...own,
    ...(!how.isInput && lostWords ? [`${at} has lost a value`] : []),
    ...more!
      .filter((field) => !fewer!.includes(field))
      .map((field) => `${at}.${field} ${how.isInput ? 'is now required' : 'may now be absent'}`),
    ...Object.entries<Schema>(old.properties ?? {}).flatMap(([field, schema]) =>
      now.properties?.[field]
        ? compare(schema, now.properties[field], `${at}.${field}`, how)
        : `${at}.${field} is gone`,
    ),
    ...['items', 'additionalProperties'].flatMap((part) =>
      old[part] && now[part] ? compare(old[part], now[part], `${at}[]`, how) : [],
    ),
  ];
}

function compare(old: Schema, now: Schema, at: string, how: Comparison): string[] {
  const found = how.found.get(old) ?? new Map<Schema, string[]>();
  how.found.set(old, found);
  if (!found.has(now)) found.set(now, []).set(now, compareAnew(old, now, at, how));
  return found.get(now)!;
}

function compareAnew(old: Schema, now: Schema, at: string, how: Comparison): string[] {
  if (how.isInput && 'default' in old && !isDeepStrictEqual(old.default, now.default))
    return [`${at} has changed its default`];
  const [olds, nows] = [branchesOf(old, how.roots[0]), branchesOf(now, how.roots[1])];
  const nearest = (attempts: string[][]) => attempts.toSorted((one, other) => one.length - other.length)[0]!;
  return how.isInput
    ? olds.flatMap((one) => nearest(nows.map((other) => compareBranch(one, other, at, how))))
    : nows.flatMap((other) => nearest(olds.map((one) => compareBranch(one, other, at, how))));
}

/** Each way in which `current` would break a program that was written against `pinned`. */
export function breaches(pinned: Contract, current: Contract): string[] {
  return Object.entries(pinned).flatMap(([name, term]) => {
    if (!current[name]) return `${name} is gone`;
    if (isDeepStrictEqual(term, current[name])) return [];
    const [old, now] = [Object.values(term)[0] as Schema, Object.values(current[name])[0] as Schema];
    if ('is' in term) return `${name} was ${JSON.stringify(old)}, and is ${JSON.stringify(now)}`;
    return compare(old, now, name, { isInput: 'takes' in term, roots: [old, now], found: new Map() });
  });
}
