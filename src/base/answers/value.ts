import type { Excerpt } from '../../../machines/round/modes.ts';
import { textAt } from './fences.ts';

/** Where an answer has its value, or why it has none. A flaw is a sentence, for a person and for a model. */
export type Finding = { excerpt: Excerpt; warnings: string[] } | { flaw: string };

/** A string, or what a cut-off one has on its line. */
export const JSON_STRING = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?/;
const STRING_OR_NUMBER = new RegExp(String.raw`${JSON_STRING.source}|-?\d[\d.eE+-]*`, 'g');
/** The citation marks that ChatGPT and Gemini leave even in code. A bare `[1]` may be meant, and stays. */
const CITATION_MARK =
  /\[cite_start\]| ?(?:\[cite: [\d, -]+\]|:contentReference\[oaicite:\d+\]\{index=\d+\}|【[\d:]+†[^】\n]{0,200}】)/g;
const EXACT_DIGITS = 15;

/** An answer's value as it was written, and as it is printed. */
export function valueTextOf(answer: string, excerpt: Excerpt): string {
  const text = textAt(answer, excerpt);
  return excerpt.kind === 'json' ? text.replaceAll(CITATION_MARK, '').trim() : text;
}

/** Whether a JSON number would become another one as a double, as a 64-bit id does. */
function isInexact(token: string): boolean {
  const size = Math.abs(Number(token));
  const digits = token.replace(/e.*/i, '').replaceAll(/\D/g, '').replace(/0+$/, '');
  return size === Infinity || (size > Number.MAX_SAFE_INTEGER && digits.length > EXACT_DIGITS);
}

export const inexactNumberIn = (json: string): string | undefined => json.match(STRING_OR_NUMBER)?.find(isInexact);

/** JSON in which each number that a double cannot hold is a string. */
export const withExactNumbers = (json: string): string =>
  json.replaceAll(STRING_OR_NUMBER, (token) => (isInexact(token) ? `"${token}"` : token));

/** An answer's value, and its text. A number that a double cannot hold is a string in the value, with all its digits. */
export function valueOf(answer: string, excerpt: Excerpt): { value: unknown; value_text: string } {
  const text = valueTextOf(answer, excerpt);
  if (excerpt.kind === 'code') return { value: text, value_text: text };
  return { value: JSON.parse(withExactNumbers(text)), value_text: text };
}
