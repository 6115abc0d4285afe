import type { Metadata } from './content.ts';
import { lineOf, type Node } from './tree.ts';

/** So many lines of a recipe, and so many letters of each, are enough to find it in a page. */
const [MAX_LINES, MAX_LETTERS] = [100, 40];

const lettersOf = (text: string): string => text.toLowerCase().replaceAll(/<[^<>]*>|&#?\w+;|\P{L}/gu, '');

/** The texts under the keys by which schema.org lists ingredients and steps. */
function linesOf(value: unknown, isListed = false): string[] {
  if (typeof value === 'string') return isListed ? [value] : [];
  return Object.entries(value ?? {}).flatMap(([key, part]) =>
    linesOf(part, key.startsWith('recipeIn') || (isListed && /^(?:\d+|text|itemListElement)$/.test(key))),
  );
}

/**
 * The innermost of these nested elements that holds the recipe which the page declares, if the story lacks much of it.
 * Readability looks for paragraphs, and so takes a recipe's introduction or its reviews.
 */
export function aroundRecipe(story: Node, containers: Node[], { jsonLd }: Metadata): Node | undefined {
  const lines = linesOf(jsonLd)
    .slice(0, MAX_LINES)
    .map((line) => lettersOf(line).slice(0, MAX_LETTERS));
  if (lines.length === 0) return undefined;
  function countIn(node: Node): number {
    const letters = lettersOf(lineOf(node));
    return lines.filter((line) => letters.includes(line)).length;
  }
  const enough = 0.85 * countIn(containers[0]!);
  return countIn(story) >= enough ? undefined : containers.findLast((node) => countIn(node) >= enough);
}
