import { z } from 'zod';
import { MAX_NESTING } from '../../machines/workflow/limits.ts';
import { isObject, type Test } from '../../machines/workflow/plan.ts';
import { placeholdersIn } from '../../machines/workflow/template.ts';
import { messageOf } from '../base/errors.ts';
import { checkTemplate, flaw, within, type Place } from './name-scope.ts';
import { checked, comparison } from './schema.ts';

const FORM = 'Write { "value": "%{name}", "equals": … }, or with exists, contains, matches, above or below.';

const isPlaceholder = (given: unknown): boolean =>
  typeof given === 'string' && placeholdersIn(given)[0]?.written === given;

function checkPattern(pattern: string, place: Place): void {
  const blanked = placeholdersIn(pattern).reduce((text, { written }) => text.replace(written, 'x'), pattern);
  try {
    if (/\|\s*raw\s*\}/.test(pattern)) throw new Error('A value cannot be a pattern');
    RegExp(blanked);
  } catch (error) {
    throw flaw(place, `${messageOf(error)}.`, 'Write a JavaScript regular expression, without its slashes.');
  }
}

/** A condition that needs no command. */
export function comparisonAt(given: unknown, place: Place, nesting = 0): Test {
  if (nesting > MAX_NESTING)
    throw flaw(place, `Conditions are nested more than ${MAX_NESTING} deep.`, 'Use "set" for a part of it.');
  if (typeof given === 'boolean') return { value: given };
  if (typeof given === 'string') {
    checkTemplate(given, place);
    // Any other text would always hold, whatever "%{count} > 3" was meant to say.
    if (isPlaceholder(given)) return { value: given };
  }
  if (!isObject(given)) throw flaw(place, 'This is no condition.', FORM);
  if ('tool' in given)
    throw flaw(place, 'A command must be the whole condition.', 'Keep its value with "as", and test that.');

  const joiner = ['not', 'all', 'any'].find((name) => name in given);
  if (joiner) {
    const parts = joiner === 'not' ? z.unknown() : z.array(z.unknown());
    const { [joiner]: inner } = checked(z.strictObject({ [joiner]: parts }), given, place.source, place.path);
    if (joiner === 'not') return { not: comparisonAt(inner, within(place, joiner), nesting + 1) };
    const tests = (inner as unknown[]).map((part, index) =>
      comparisonAt(part, within(place, joiner, index), nesting + 1),
    );
    return joiner === 'all' ? { all: tests } : { any: tests };
  }
  const test = checked(comparison, given, place.source, place.path);
  if (test.value === undefined) throw flaw(place, '"value" is missing.', FORM);
  checkTemplate(given, place);
  if (test.exists !== undefined && !isPlaceholder(test.value))
    throw flaw(within(place, 'value'), '"exists" is about one placeholder.', 'Write "value": "%{name.part}".');
  if (test.exists === false && Object.keys(test).length > 2)
    throw flaw(place, 'What does not exist cannot be compared.', 'Write two conditions, in "any".');
  if (test.matches !== undefined) checkPattern(test.matches, within(place, 'matches'));
  return test;
}
