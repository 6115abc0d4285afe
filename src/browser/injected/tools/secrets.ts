import { isSecretField, REDACTED, redactTokens, redactUrl } from '../../../base/secrets/redact.ts';
import { squeezed } from './flat-tree.ts';

const SECRET_PURPOSE = /password|one-time-code|cc-(number|csc)/;
/** A field that a "show password" button has made plain text is still a secret. */
const masked = new WeakSet<Element>();

function isMasked(element: Element): boolean {
  if ((element as HTMLInputElement).type === 'password') masked.add(element);
  return masked.has(element) || SECRET_PURPOSE.test(element.getAttribute('autocomplete') ?? '');
}

export function isSecret(element: Element): boolean {
  if (!['input', 'textarea', 'meta'].includes(element.localName)) return false;
  const { type = '', value = '' } = element as Partial<HTMLInputElement>;
  if (['checkbox', 'radio', 'submit', 'button', 'range'].includes(type)) return false;
  const names = ['name', 'id', 'aria-label'].map((name) => element.getAttribute(name) ?? '');
  // A field called `ticket_subject` holds a sentence, and no token has a space in it.
  return isMasked(element) || (!value.includes(' ') && names.some((name) => isSecretField(name, value || undefined)));
}

export interface Redactor {
  (text: string): string;
  url(url: string): string;
  /** An attribute's value. */
  named(name: string, value: string): string;
  /** What a field holds. */
  value(field: Element, value: string): string;
}

/** Not a plain word: "Session: morning" is prose, and hiding each use of a word would tell what the password is. */
const isDistinctive = (value: string): boolean =>
  value.length >= 20 || (value.length >= 6 && /\d|\w[-_!@#$%]/.test(value));

const lastOf = (...given: unknown[]): string => given.at(-1) as string;
const revealer: Redactor = Object.assign((text: string) => text, { url: lastOf, named: lastOf, value: lastOf });

/** Hides tokens, and what the page's password fields hold wherever else the page repeats it. */
export function redactor(reveal = false): Redactor {
  if (reveal) return revealer;
  const fields = [...document.querySelectorAll('input')].filter(isMasked);
  const known = [...new Set(fields.flatMap(({ value }) => [value, squeezed(value)]).filter(isDistinctive))];
  const hideKnown = (text: string): string => known.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  // Every token has one of these in or before it, and most lines of a page have none.
  const hide = (text: string): string =>
    hideKnown(/[:=]|eyJ|bearer |basic /i.test(text) ? redactTokens(text, isDistinctive) : text);
  return Object.assign(hide, {
    url: (url: string) => hideKnown(/[=@]|eyJ/.test(url) ? redactUrl(url) : url),
    named: (name: string, value: string) =>
      isSecretField(name, value) && isDistinctive(value) ? REDACTED : hide(value),
    value: (field: Element, value: string) => (value && isSecret(field) ? REDACTED : hide(value)),
  });
}
