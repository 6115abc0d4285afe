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

/** A page may give a secret back, as it is or as an address or JSON spells it. */
export function concealed<Value extends Json>(value: Value, secrets: Secrets): Value {
  const forms = new Map<string, string>();
  for (const [word, secret] of Object.entries(secrets)) {
    const query = new URLSearchParams({ '': secret }).toString().slice(1);
    const whole = secret.toWellFormed();
    for (const form of [encodeURIComponent(whole), encodeURI(whole), query, JSON.stringify(secret).slice(1, -1)])
      forms.set(form, HIDDEN);
    forms.set(secret, word);
  }
  if (forms.size === 0) return value;
  const longestFirst = [...forms.keys()].toSorted((one, other) => other.length - one.length);
  const pattern = new RegExp(longestFirst.map((form) => form.replaceAll(/[^\w\s]/g, '\\$&')).join('|'), 'g');
  return withTexts(value, (text) => text.replaceAll(pattern, (form) => forms.get(form)!)) as Value;
}
