import type { Json } from '../../machines/workflow/plan.ts';
import { placeholdersIn } from '../../machines/workflow/template.ts';

/** Captured text as a template that gives that same text. */
export const asLiteral = (text: string): string => text.replaceAll('%{', '%%{');

export const placeholderFor = (name: string): string => `%{${name}}`;

/** The names that a template uses, each once. */
export function namesIn(template: Json): string[] {
  if (typeof template === 'string')
    return [...new Set(placeholdersIn(template).flatMap(({ reference }) => reference?.name ?? []))];
  return typeof template === 'object' && template ? [...new Set(Object.values(template).flatMap(namesIn))] : [];
}
