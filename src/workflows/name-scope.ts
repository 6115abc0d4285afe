import { isObject, type Json } from '../../machines/workflow/plan.ts';
import { filters, placeholdersIn } from '../../machines/workflow/template.ts';
import type { Path } from '../base/jsonc.ts';
import { flawIn, suggestion, type Source } from './source.ts';

/** Where in a definition the compiler is, and what can be named there. */
export interface Place {
  source: Source;
  path: Path;
  depth: number;
  /** Each name, and whether it is a secret. A block adds to those of the block around it. */
  names: Map<string, boolean>;
}

export const within = (place: Place, ...path: Path): Place => ({ ...place, path: [...place.path, ...path] });
export const flaw = ({ source, path }: Place, what: string, hint: string): Error => flawIn(source, path, what, hint);

const MAX_VALUE_NESTING = 50;

/** Refuses a placeholder that can name nothing. Returns the names that the template uses. */
export function checkTemplate(template: Json | undefined, place: Place, nesting = 0): string[] {
  if (nesting > MAX_VALUE_NESTING)
    throw flaw(place, `A value is nested more than ${MAX_VALUE_NESTING} deep.`, 'Give it as an argument instead.');
  if (Array.isArray(template) || isObject(template))
    return Object.entries(template).flatMap(([name, part]) =>
      checkTemplate(part, within(place, Array.isArray(template) ? Number(name) : name), nesting + 1),
    );
  if (typeof template !== 'string') return [];
  return placeholdersIn(template).map(({ written, reference }) => {
    if (!reference)
      throw flaw(
        place,
        `${written} is no placeholder.`,
        'Write %{name} or %{name.part}; for the characters %{, write %%{.',
      );
    const { name, filter } = reference;
    if (filter !== undefined && !(filters as readonly string[]).includes(filter))
      throw flaw(place, `There is no filter "${filter}".`, `The filters are: ${filters.join(', ')}.`);
    if (place.names.has(name)) return name;
    const otherwise = 'Declare it in "args", or keep the value of an earlier step with "as".';
    throw flaw(place, `Nothing is named "${name}" here.`, suggestion(name, [...place.names.keys()], otherwise));
  });
}
