import { textOf } from './escape.ts';
import type { Sources } from './events.ts';
import type { Json, Test } from './plan.ts';
import { render, type Lookup } from './template.ts';

/** A flag's value is text, so "false" and "0" mean no as well. */
export function isTruthy(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return !!value && value !== 'false' && value !== '0';
}

const numberOf = (value: Json | undefined): number => (textOf(value).trim() === '' ? NaN : Number(textOf(value)));

export function holds(test: Test, lookup: Lookup, isMatch: Sources['matches']): boolean {
  if ('not' in test) return !holds(test.not, lookup, isMatch);
  if ('all' in test) return test.all.every((part) => holds(part, lookup, isMatch));
  if ('any' in test) return test.any.some((part) => holds(part, lookup, isMatch));

  const scope = { lookup, isLenient: true };
  const value = render(test.value, scope);
  const { equals, contains, matches, above, below } = test;
  const has = (part: string): boolean =>
    Array.isArray(value) ? value.some((item) => textOf(item) === part) : textOf(value).includes(part);
  const findings = [
    equals === undefined ? [] : textOf(value) === textOf(render(equals, scope)),
    contains === undefined ? [] : has(textOf(render(contains, scope))),
    matches === undefined ? [] : isMatch(textOf(render(matches, scope, 'pattern')), textOf(value)),
    above === undefined ? [] : numberOf(value) > numberOf(render(above, scope)),
    below === undefined ? [] : numberOf(value) < numberOf(render(below, scope)),
  ].flat();
  return findings.length === 0 ? isTruthy(value) : findings.every(Boolean);
}
