import { literally } from '../pattern.ts';
import { escapedFormsOf } from './escape.ts';
import { isObject, type Json } from './plan.ts';

/** Each secret, by the word that stands in for it everywhere but in the command that needs it. */
export type Secrets = Record<string, string>;

export const HIDDEN = '[secret]';
const STAND_IN = /SURFSECRET[\da-f]{16}/g;

/** Makes a secret's stand-in, which no escaping changes. `random` is 16 hex digits, so no page can guess it. */
export const standIn = (random: string): string => `SURFSECRET${random}`;

/**
 * Changes every string in a value. A number or a member's name changes only if it is in `wholes`, since a short secret
 * is part of too many.
 */
function withTexts(value: Json, change: (text: string) => string, wholes?: Map<string, string>): Json {
  if (typeof value === 'string') return change(value);
  if (typeof value === 'number') return wholes?.get(String(value)) ?? value;
  if (Array.isArray(value)) return value.map((item) => withTexts(item, change, wholes));
  if (!isObject(value)) return value;
  const member = ([name, item]: [string, Json]) => [wholes?.has(name) ? HIDDEN : name, withTexts(item, change, wholes)];
  return Object.fromEntries(Object.entries(value).map(member)) as Json;
}

/** Replaces each stand-in with its secret. */
export const revealSecrets = (value: Json, secrets: Secrets): Json =>
  withTexts(value, (text) => text.replaceAll(STAND_IN, (word) => secrets[word] ?? word));

export const hasStandIn = (value: Json): boolean => JSON.stringify(value).search(STAND_IN) >= 0;

/** Replaces each stand-in with `[secret]`, for display. */
export const maskSecrets = <Value extends Json>(value: Value): Value =>
  withTexts(value, (text) => text.replaceAll(STAND_IN, HIDDEN)) as Value;

const ENTITIES: Record<string, string> = {
  '&': 'amp',
  '<': 'lt',
  '>': 'gt',
  '"': 'quot',
  "'": 'apos',
  '\u00A0': 'nbsp',
};
/** Shorter forms of a secret are not searched for, since they would match texts that hold none. */
const MIN_BASE64_CHARS = 6;
const MIN_PART_CHARS = 8;
const MAX_GAP_CHARS = 200;
const PIECE_CHARS = 200;

const bytesOf = (text: string): number[] => [...new TextEncoder().encode(text)];
const inEitherCase = (code: number, digits: number): string =>
  code
    .toString(16)
    .padStart(digits, '0')
    .replaceAll(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

/** A pattern for one character, plain or encoded, since URLs, HTML and JSON each encode a different set. */
function inAnyEncoding(character: string): string {
  if (/\w/.test(character)) return character;
  const code = character.codePointAt(0)!;
  const forms = [
    bytesOf(character)
      .map((byte) => `%(?:25)?${inEitherCase(byte, 2)}`)
      .join(''),
    character
      .split('')
      .map((unit) => `\\\\u${inEitherCase(unit.charCodeAt(0), 4)}`)
      .join(''),
    `&#0*${code};|&#[xX]0*${inEitherCase(code, 1)};`,
    character in ENTITIES && `&${ENTITIES[character]};`,
    literally(/['/]/.test(character) ? `\\${character}` : JSON.stringify(character).slice(1, -1)),
    character === ' ' && '\\+',
    literally(character),
  ];
  return `(?:${[...new Set(forms)].filter(Boolean).join('|')})`;
}

/** A pattern for any run of white space, which pages, fields and our own reports collapse, change and drop. */
function anyGapIn(secret: string): string {
  const blanks = new Set([' ', '\t', '\r', '\n', '\u00A0', ...(secret.match(/\s/g) ?? [])]);
  return `(?:${[...blanks].map(inAnyEncoding).join('|')}|<br>){0,${MAX_GAP_CHARS}}`;
}

/** The secret with any white space and encoding, or as much of it as a report has kept before its "…". */
function inAnyLayout(secret: string): string {
  const gap = anyGapIn(secret);
  const pieces = secret.trim().match(/\s+|\S/gu) ?? [];
  return pieces
    .map((piece, place) => {
      if (piece.trim() === '') return gap;
      return place < MIN_PART_CHARS ? inAnyEncoding(piece) : `(?:${inAnyEncoding(piece)}|(?=…))`;
    })
    .join('');
}

/** Patterns for the secret in Base64, at each of the three offsets that it can have in a longer text. */
function inBase64(secret: string): string[] {
  const bytes = bytesOf(secret);
  const encoded = (shift: number): string =>
    btoa('\0'.repeat(shift) + bytes.map((byte) => String.fromCharCode(byte)).join(''));
  const cores = [0, 1, 2].map((shift) =>
    encoded(shift).slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
  );
  return [encoded(0), ...cores]
    .filter((form) => form.length >= MIN_BASE64_CHARS)
    .map((form) => form.replaceAll('+', '[+-]').replaceAll('/', '[/_]'));
}

/** The secret as it was given, and with its white space as a page or a field may have changed it. */
function layoutsOf(secret: string): string[] {
  const trimmed = secret.trim();
  const wholes = [secret, trimmed, trimmed.replaceAll(/\s+/g, ' '), secret.replaceAll(/[\r\n]/g, '')];
  return [...new Set(wholes)].filter(Boolean);
}

/** The secret or, if it is too long for one pattern, pieces that overlap. A page may also show a key's lines apart. */
function partsOf(secret: string): string[] {
  const characters = Array.from(secret);
  const count = Math.max(1, Math.ceil(characters.length / PIECE_CHARS) - 1);
  const pieces = Array.from({ length: count }, (_, place) =>
    characters.slice(place * PIECE_CHARS, (place + 2) * PIECE_CHARS).join(''),
  );
  const lines = secret.split(/[\r\n]/).filter((line) => line !== secret && line.trim().length >= MIN_PART_CHARS);
  return [...pieces, ...lines.flatMap(partsOf)].filter((part) => part.trim() !== '');
}

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

function patternOf(part: string): RegExp {
  const layouts = layoutsOf(part);
  // An error quotes what it was given, and a report may be quoted in its turn.
  const forms = layouts
    .flatMap((layout) => [inJson(layout), ...escapedFormsOf(layout)])
    .flatMap((form) => [form, inJson(form)])
    .filter((form) => !layouts.includes(form));
  const longestFirst = [...new Set(forms)].toSorted((one, other) => other.length - one.length);
  return new RegExp([...longestFirst.map(literally), inAnyLayout(part), ...layouts.flatMap(inBase64)].join('|'), 'g');
}

type Span = [start: number, end: number];

/** Where the text has a secret, in order. Spans that overlap are joined. */
function spansIn(text: string, secrets: string[], patterns: RegExp[]): Span[] {
  const found = patterns.flatMap((pattern) =>
    Array.from(text.matchAll(pattern), ({ 0: form, index }): Span => [index, index + form.length]),
  );
  for (const secret of secrets)
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length))
      found.push([at, at + secret.length]);
  const spans: Span[] = [];
  for (const span of found.toSorted(([one], [other]) => one - other)) {
    const last = spans.at(-1);
    if (last && span[0] < last[1]) last[1] = Math.max(last[1], span[1]);
    else spans.push(span);
  }
  return spans;
}

const wordsBySecret = (secrets: Secrets) => new Map(Object.entries(secrets).map(([word, secret]) => [secret, word]));

/** Makes a function that hides each secret in a text, plain or encoded for a URL, JSON, HTML, Base64, script or selector. */
export function secretHider(secrets: Secrets): (text: string) => string {
  const words = wordsBySecret(secrets);
  const all = [...words.keys()].filter(Boolean);
  const patterns = all.flatMap(partsOf).map(patternOf);
  return (text) => {
    let [kept, done] = ['', 0];
    for (const [start, end] of spansIn(text, all, patterns)) {
      kept += text.slice(done, start) + (words.get(text.slice(start, end)) ?? HIDDEN);
      done = end;
    }
    return kept + text.slice(done);
  };
}

/** Hides each secret that a page gives back, anywhere in a value. */
export function concealSecrets<Value extends Json>(value: Value, secrets: Secrets): Value {
  const words = wordsBySecret(secrets);
  if (words.size === 0) return value;
  const layouts = [...words.keys()].flatMap(layoutsOf);
  const wholes = new Map([...layouts.map((layout) => [layout, HIDDEN] as const), ...words]);
  return withTexts(value, secretHider(secrets), wholes) as Value;
}

export const holdsSecret = (value: Json, secrets: Secrets): boolean =>
  Object.keys(secrets).length > 0 && JSON.stringify(concealSecrets(value, secrets)) !== JSON.stringify(value);
