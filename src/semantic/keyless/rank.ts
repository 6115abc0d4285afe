import type { Control } from '../../contract/page/controls.ts';
import { fold, stemOf, wordsIn } from '../../web/search/words.ts';
import type { Decision } from '../models/types.ts';

const FILLER = new Set(['the', 'a', 'an', 'button', 'link', 'control', 'field']);
const termsOf = (text: string): string[] =>
  wordsIn(fold(text))
    .filter((word) => !FILLER.has(word))
    .map(stemOf);

/** Picks the control that a query means, or `none`, by words alone. */
export function rankControls(query: string, controls: Control[]): Decision {
  const terms = termsOf(query);
  const weights: [string, number][] = controls.map(({ ref, name, text }) => {
    const [named, near] = [termsOf(name), termsOf(text)];
    const found = terms.reduce((sum, term) => sum + (named.includes(term) ? 1 : near.includes(term) ? 0.5 : 0), 0);
    const precision = named.filter((term) => terms.includes(term)).length / (named.length || 1);
    return [ref, Math.exp(12 * (found / (terms.length || 1)) + 4 * precision)];
  });
  weights.push(['none', Math.exp(9)]);
  const total = weights.reduce((sum, [, weight]) => sum + weight, 0);
  const ranked = weights.map(([ref, weight]) => [ref, weight / total] as const).toSorted((a, b) => b[1] - a[1]);
  const [label, probability] = ranked[0]!;
  return { label, probability, probabilities: Object.fromEntries(ranked.slice(0, 8)), confidence: probability };
}
