import { literally } from '../pattern.ts';
import { spellingsOf } from './escape.ts';
import { isObject, type Json } from './plan.ts';

/** Each secret, by the word that stands in for it everywhere but in the command that needs it. */
export type Secrets = Record<string, string>;

export const HIDDEN = '[secret]';
const STAND_IN = /SURFSECRET[\da-f]{16}/g;

/** `random` is 16 hexadecimal digits, so that no page can spell one. No escaping changes it. */
export const standIn = (random: string): string => `SURFSECRET${random}`;

/** A number, or a member's name, is changed only if it is one of `wholes`: a short secret is part of too many. */
function withTexts(value: Json, change: (text: string) => string, wholes?: Map<string, string>): Json {
  if (typeof value === 'string') return change(value);
  if (typeof value === 'number') return wholes?.get(String(value)) ?? value;
  if (Array.isArray(value)) return value.map((item) => withTexts(item, change, wholes));
  if (!isObject(value)) return value;
  const member = ([name, item]: [string, Json]) => [wholes?.has(name) ? HIDDEN : name, withTexts(item, change, wholes)];
  return Object.fromEntries(Object.entries(value).map(member)) as Json;
}

export const revealed = (value: Json, secrets: Secrets): Json =>
  withTexts(value, (text) => text.replaceAll(STAND_IN, (word) => secrets[word] ?? word));

export const hasStandIn = (value: Json): boolean => JSON.stringify(value).search(STAND_IN) >= 0;

/** As people see it. */
export const masked = <Value extends Json>(value: Value): Value =>
  withTexts(value, (text) => text.replaceAll(STAND_IN, HIDDEN)) as Value;

const ENTITIES: Record<string, string> = {
  '&': 'amp',
  '<': 'lt',
  '>': 'gt',
  '"': 'quot',
  "'": 'apos',
  '\u00A0': 'nbsp',
};
/** Less would be found in texts that hold no secret. */
const MIN_BASE64_CHARS = 6;

const bytesOf = (text: string): number[] => [...new TextEncoder().encode(text)];
const inEitherCase = (code: number, digits: number): string =>
  code
    .toString(16)
    .padStart(digits, '0')
    .replaceAll(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

/** Each part of an address, and each writer of HTML or JSON, encodes another set of characters, so any may be encoded. */
function inAnyEncoding(secret: string): string {
  const spellings = Array.from(secret, (character) => {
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
  });
  return spellings.join('');
}

/** Inside a longer text, as in `Authorization: Basic`, it may begin at any of a group's three bytes. */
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

/** A page may give a secret back, as it is or as an address, JSON, HTML, Base64, a script or a selector spells it. */
export function concealed<Value extends Json>(value: Value, secrets: Secrets): Value {
  const words = new Map(Object.entries(secrets).map(([word, secret]) => [secret, word]));
  if (words.size === 0) return value;
  const patterns = [...words.keys()]
    .toSorted((one, other) => other.length - one.length)
    .flatMap((secret) => {
      // An error quotes what it was given, so each may have been through JSON as well.
      const forms = [secret, ...spellingsOf(secret)].flatMap((form) => [form, JSON.stringify(form).slice(1, -1)]);
      const longestFirst = forms.filter((form) => form !== secret).toSorted((one, other) => other.length - one.length);
      return [...longestFirst.map(literally), inAnyEncoding(secret), ...inBase64(secret)];
    });
  const pattern = new RegExp(patterns.join('|'), 'g');
  return withTexts(value, (text) => text.replaceAll(pattern, (form) => words.get(form) ?? HIDDEN), words) as Value;
}

export const holdsSecret = (value: Json, secrets: Secrets): boolean =>
  Object.keys(secrets).length > 0 && JSON.stringify(concealed(value, secrets)) !== JSON.stringify(value);
