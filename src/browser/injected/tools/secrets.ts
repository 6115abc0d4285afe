import { isSecretField, REDACTED, redactTokens, redactUrl } from '../../../base/secrets/redact.ts';
import { collapseSpaces } from '../dom/text.ts';

const SECRET_PURPOSE = /password|one-time-code|cc-(number|csc)/;
/** Fields that were once password fields. They stay secret after a "show password" button reveals them. */
const masked = new WeakSet<Element>();
let hasMasked = false;

function isMasked(element: Element): boolean {
  if ((element as HTMLInputElement).type === 'password') {
    masked.add(element);
    hasMasked = true;
  }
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
  /** Redacts an attribute's value. */
  attribute(name: string, value: string): string;
  /** Redacts a field's value. */
  value(field: Element, value: string): string;
}

/** Excludes plain words: "Session: morning" is prose, and redacting each use of a word would reveal the password. */
const isDistinctive = (value: string): boolean =>
  value.length >= 20 || (value.length >= 6 && /\d|\w[-_!@#$%]/.test(value));

const lastOf = (...given: unknown[]): string => given.at(-1) as string;
const noRedaction: Redactor = Object.assign((text: string) => text, { url: lastOf, attribute: lastOf, value: lastOf });

/** Makes a function that redacts tokens, and the values of the page's password fields wherever they recur. */
export function redactor(reveal = false): Redactor {
  if (reveal) return noRedaction;
  // Until a password field has been seen, an attribute shows each candidate, which spares a large form's other fields.
  const candidates = hasMasked ? 'input' : 'input[type=password i],input[autocomplete]';
  const fields = [...document.querySelectorAll<HTMLInputElement>(candidates)].filter(isMasked);
  const known = [...new Set(fields.flatMap(({ value }) => [value, collapseSpaces(value)]).filter(isDistinctive))];
  const redactKnown = (text: string): string => known.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  // A fast pre-check: every token has one of these in or before it, and most lines of a page have none.
  const redact = (text: string): string =>
    redactKnown(/[:=]|eyJ|bearer |basic /i.test(text) ? redactTokens(text, isDistinctive) : text);
  return Object.assign(redact, {
    url: (url: string) => redactKnown(/[=@]|eyJ/.test(url) ? redactUrl(url) : url),
    attribute: (name: string, value: string) =>
      isSecretField(name, value) && isDistinctive(value) ? REDACTED : redact(value),
    value: (field: Element, value: string) => (value && isSecret(field) ? REDACTED : redact(value)),
  });
}
