import { z } from 'zod';
import { MAX_NESTING } from '../../machines/workflow/limits.ts';
import { isObject, type Test } from '../../machines/workflow/plan.ts';
import { placeholdersIn } from '../../machines/workflow/template.ts';
import { messageOf } from '../base/errors.ts';
import { checkTemplate, within, type Location } from './location.ts';
import { comparison, parsePart } from './schema.ts';
import { errorAt } from './source.ts';

const FORM = 'Write { "value": "%{name}", "equals": … }, or with exists, contains, matches, above or below.';

const isPlaceholder = (given: unknown): boolean =>
  typeof given === 'string' && placeholdersIn(given)[0]?.written === given;

function checkPattern(pattern: string, location: Location): void {
  const blanked = placeholdersIn(pattern).reduce((text, { written }) => text.replace(written, 'x'), pattern);
  try {
    if (/\|\s*raw\s*\}/.test(pattern)) throw new Error('A value cannot be a pattern');
    RegExp(blanked);
  } catch (error) {
    throw errorAt(location, `${messageOf(error)}.`, 'Write a JavaScript regular expression, without its slashes.');
  }
}

/** Compiles a condition that runs no command. */
export function comparisonAt(given: unknown, location: Location, nesting = 0): Test {
  if (nesting > MAX_NESTING)
    throw errorAt(location, `Conditions are nested more than ${MAX_NESTING} deep.`, 'Use "set" for a part of it.');
  if (typeof given === 'boolean') return { value: given };
  if (typeof given === 'string') {
    checkTemplate(given, location);
    // Only a lone placeholder is taken: other text, such as "%{count} > 3", would always be true.
    if (isPlaceholder(given)) return { value: given };
  }
  if (!isObject(given)) throw errorAt(location, 'This is no condition.', FORM);
  if ('tool' in given)
    throw errorAt(location, 'A command must be the whole condition.', 'Keep its value with "as", and test that.');

  const joiner = ['not', 'all', 'any'].find((name) => name in given);
  if (joiner) {
    const parts = joiner === 'not' ? z.unknown() : z.array(z.unknown());
    const { [joiner]: inner } = parsePart(z.strictObject({ [joiner]: parts }), given, location);
    if (joiner === 'not') return { not: comparisonAt(inner, within(location, joiner), nesting + 1) };
    const tests = (inner as unknown[]).map((part, index) =>
      comparisonAt(part, within(location, joiner, index), nesting + 1),
    );
    return joiner === 'all' ? { all: tests } : { any: tests };
  }
  const test = parsePart(comparison, given, location);
  if (test.value === undefined) throw errorAt(location, '"value" is missing.', FORM);
  checkTemplate(given, location);
  if (test.exists !== undefined && !isPlaceholder(test.value))
    throw errorAt(within(location, 'value'), '"exists" is about one placeholder.', 'Write "value": "%{name.part}".');
  if (test.exists === false && Object.keys(test).length > 2)
    throw errorAt(location, 'What does not exist cannot be compared.', 'Write two conditions, in "any".');
  if (test.matches !== undefined) checkPattern(test.matches, within(location, 'matches'));
  return test;
}
