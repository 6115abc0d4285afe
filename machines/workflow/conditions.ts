import { textOf } from './escape.ts';
import type { Sources } from './events.ts';
import { isObject, StepFault, type Json, type Plan, type Test } from './plan.ts';
import { missingText, placeholdersIn, render, valueAt, type Lookup, type Reference } from './template.ts';

/** Whether a value counts as true. A flag's value is text, so "false" and "0" do not. */
export function isTruthy(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return !!value && value !== 'false' && value !== '0';
}

function numberOf(value: Json | undefined): number {
  const text = textOf(value);
  if (text.trim() !== '' && !Number.isNaN(Number(text))) return Number(text);
  const shown = JSON.stringify(text.slice(0, 100));
  throw new StepFault('bad_value', `"above" and "below" need numbers, and one is ${shown}.`);
}

function referencesIn(template: Json | undefined): Reference[] {
  if (typeof template === 'string') return placeholdersIn(template).flatMap(({ reference }) => reference ?? []);
  return Array.isArray(template) || isObject(template) ? Object.values(template).flatMap(referencesIn) : [];
}

/** `%{name.error}` asks whether a step that may fail has failed, so it is empty, not missing, after a success. */
const asksForError = ({ name, path }: Reference, plan: Plan): boolean =>
  path[0] === 'error' && plan.nodes.some(({ as, onError = plan.onError }) => as === name && onError === 'continue');

function isMissing(reference: Reference, lookup: Lookup, plan: Plan): boolean {
  const { value, details } = lookup(reference.name) ?? {};
  // The null that a failed step leaves is no value of its own.
  if (reference.path.length === 0)
    return value === undefined || (value === null && isObject(details) && !!details.error);
  return valueAt(reference, lookup) === undefined && (value === undefined || !asksForError(reference, plan));
}

/** Evaluates a condition. It throws if a value is missing: a gate must not pass because nothing was there to check. */
export function evaluateTest(test: Test, lookup: Lookup, sources: Pick<Sources, 'plan' | 'matches'>): boolean {
  if ('not' in test) return !evaluateTest(test.not, lookup, sources);
  if ('all' in test) return test.all.every((part) => evaluateTest(part, lookup, sources));
  if ('any' in test) return test.any.some((part) => evaluateTest(part, lookup, sources));

  const scope = { lookup, isLenient: true };
  const { exists, equals, contains, matches, above, below } = test;
  const operands = [equals, contains, matches, above, below].filter((operand) => operand !== undefined);
  if (exists !== undefined) {
    const isThere = referencesIn(test.value).every((reference) => (valueAt(reference, lookup) ?? null) !== null);
    if (!isThere || operands.length === 0) return isThere === exists;
  }
  // A name by itself asks whether it has a value, as of an argument that need not be given.
  const missing = referencesIn([test.value, ...operands]).find(
    (reference) => (operands.length > 0 || reference.path.length > 0) && isMissing(reference, lookup, sources.plan),
  );
  if (missing)
    throw new StepFault('bad_value', `${missingText(missing, lookup)} If it may be missing, test it with "exists".`);

  const value = render(test.value, scope);
  const has = (part: string): boolean =>
    Array.isArray(value) ? value.some((item) => textOf(item) === part) : textOf(value).includes(part);
  const findings = [
    equals === undefined ? [] : textOf(value) === textOf(render(equals, scope)),
    contains === undefined ? [] : has(textOf(render(contains, scope))),
    matches === undefined ? [] : sources.matches(textOf(render(matches, scope, 'pattern')), textOf(value)),
    above === undefined ? [] : numberOf(value) > numberOf(render(above, scope)),
    below === undefined ? [] : numberOf(value) < numberOf(render(below, scope)),
  ].flat();
  return findings.length === 0 ? isTruthy(value) : findings.every(Boolean);
}
