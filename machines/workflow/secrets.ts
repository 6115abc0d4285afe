import { spellingsOf } from './escape.ts';
import { isObject, type Json } from './plan.ts';

/** Each secret, by the word that stands in for it everywhere but in the command that needs it. */
export type Secrets = Record<string, string>;

export const HIDDEN = '[secret]';
const STAND_IN = /SURFSECRET[\da-f]{16}/g;

/** `random` is 16 hexadecimal digits, so that no page can spell one. No escaping changes it. */
export const standIn = (random: string): string => `SURFSECRET${random}`;

function withTexts(value: Json, change: (text: string) => string): Json {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => withTexts(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, withTexts(item, change)]));
}

export const revealed = (value: Json, secrets: Secrets): Json =>
  withTexts(value, (text) => text.replaceAll(STAND_IN, (word) => secrets[word] ?? word));

export const hasStandIn = (value: Json): boolean => JSON.stringify(value).search(STAND_IN) >= 0;

/** As people see it. */
export const masked = <Value extends Json>(value: Value): Value =>
  withTexts(value, (text) => text.replaceAll(STAND_IN, HIDDEN)) as Value;

const literally = (text: string): string => text.replaceAll(/[^\w\s]/g, '\\$&');

/** Each part of an address, and a tab's title, encodes another set of characters, so any of them may be encoded. */
function inAnyAddress(secret: string): string {
  const spellings = Array.from(secret, (character) => {
    if (/\w/.test(character)) return character;
    const bytes = [...new TextEncoder().encode(character)].map((byte) => `%${byte.toString(16).padStart(2, '0')}`);
    const encoded = bytes.join('').replaceAll(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
    return `(?:${encoded}|${literally(character)}${character === ' ' ? '|\\+' : ''})`;
  });
  return spellings.join('');
}

/** A page may give a secret back, as it is or as an address, JSON, a script or a selector spells it. */
export function concealed<Value extends Json>(value: Value, secrets: Secrets): Value {
  const words = new Map(Object.entries(secrets).map(([word, secret]) => [secret, word]));
  if (words.size === 0) return value;
  const patterns = [...words.keys()]
    .toSorted((one, other) => other.length - one.length)
    .flatMap((secret) => {
      // An error quotes what it was given, so each may have been through JSON as well.
      const forms = [secret, ...spellingsOf(secret)].flatMap((form) => [form, JSON.stringify(form).slice(1, -1)]);
      const longestFirst = forms.filter((form) => form !== secret).toSorted((one, other) => other.length - one.length);
      return [...longestFirst.map(literally), inAnyAddress(secret)];
    });
  const pattern = new RegExp(patterns.join('|'), 'g');
  return withTexts(value, (text) => text.replaceAll(pattern, (form) => words.get(form) ?? HIDDEN)) as Value;
}

export const holdsSecret = (value: Json, secrets: Secrets): boolean =>
  Object.keys(secrets).length > 0 && JSON.stringify(concealed(value, secrets)) !== JSON.stringify(value);
