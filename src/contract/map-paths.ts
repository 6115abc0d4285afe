import { parseJson } from '../base/json-lines.ts';
import { pathTable, type PathUse } from './path-table.ts';

type Fields = Record<string, unknown>;

export const pathUsesOf = (command: string): Record<string, PathUse> =>
  Object.hasOwn(pathTable.paths, command) ? pathTable.paths[command]! : {};

/** `full-page` and `fullPage` are the field `full_page`. */
export const fieldNamed = (key: string): string => key.replaceAll(/-|(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase();

/** A command's input with each path replaced, those in a batch's actions too. What is no path is left for the engine. */
export function mapPaths(command: string, input: Fields, map: (path: string, use: PathUse) => string): Fields {
  const uses = pathUsesOf(command);
  const mapValue = (value: unknown, use: PathUse): unknown => {
    if (Array.isArray(value)) return value.map((one) => mapValue(one, use));
    return typeof value === 'string' && value !== '' ? map(value, use) : value;
  };
  const mapAction = (action: Fields | null): unknown =>
    typeof action?.type === 'string' ? mapPaths(action.type.replace(' ', '.'), action, map) : action;
  const entries = Object.entries(input).map(([key, value]) => {
    const field = fieldNamed(key);
    const use = Object.hasOwn(uses, field) ? uses[field] : undefined;
    if (use) return [key, mapValue(use.hasCommas && typeof value === 'string' ? value.split(',') : value, use)];
    if (command !== 'batch' || field !== 'actions') return [key, value];
    const actions = typeof value === 'string' ? parseJson(value) : value;
    return [key, Array.isArray(actions) ? actions.map(mapAction) : value];
  });
  return Object.fromEntries(entries) as Fields;
}
