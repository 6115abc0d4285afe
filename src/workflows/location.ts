import { isObject, type Json } from '../../machines/workflow/plan.ts';
import { filters, placeholdersIn } from '../../machines/workflow/template.ts';
import type { Path } from '../base/jsonc.ts';
import { errorAt, suggestion, type Member } from './source.ts';

/** Where in a definition the compiler is, and what can be named there. */
export interface Location extends Member {
  depth: number;
  /** The variables in scope, each with whether it is a secret. A block adds to those of the block around it. */
  names: Map<string, boolean>;
}

export const within = (location: Location, ...path: Path): Location => ({
  ...location,
  path: [...location.path, ...path],
});

const MAX_VALUE_NESTING = 50;

/** Refuses a placeholder that can name nothing. Returns the names that the template uses. */
export function checkTemplate(template: Json | undefined, location: Location, nesting = 0): string[] {
  if (nesting > MAX_VALUE_NESTING)
    throw errorAt(
      location,
      `A value is nested more than ${MAX_VALUE_NESTING} deep.`,
      'Give it as an argument instead.',
    );
  if (Array.isArray(template) || isObject(template))
    return Object.entries(template).flatMap(([name, part]) =>
      checkTemplate(part, within(location, Array.isArray(template) ? Number(name) : name), nesting + 1),
    );
  if (typeof template !== 'string') return [];
  return placeholdersIn(template).map(({ written, reference }) => {
    if (!reference)
      throw errorAt(
        location,
        `${written} is no placeholder.`,
        'Write %{name} or %{name.part}; for the characters %{, write %%{.',
      );
    const { name, filter } = reference;
    if (filter !== undefined && !(filters as readonly string[]).includes(filter))
      throw errorAt(location, `There is no filter "${filter}".`, `The filters are: ${filters.join(', ')}.`);
    if (location.names.has(name)) return name;
    const otherwise = 'Declare it in "args", or keep the value of an earlier step with "as".';
    const hint = suggestion(name, [...location.names.keys()], otherwise);
    throw errorAt(location, `Nothing is named "${name}" here.`, hint);
  });
}
