import { basename } from 'node:path';
import type { FilePatch } from './parse.ts';

/** Words between two parts that say that they do not belong together. */
const OFFERS_CHOICE =
  /\b(alternat\w+|optional(ly)?|(option|approach|variant|solution|version) (\d|[a-c])|if you('d| would)? (prefer|rather|want)|(an)?other (way|option|approach)|instead(?! of)|revert|undo|either|simpler|(can|could) (also|just))\b|(^|\. )\W*or\b/im;

/** The start of a sentence that adds a part to the one before it. */
const JOINS = /^(and|then|next|finally|lastly|now|in full|(also )?(update|add) (the|an?|this))\b/i;

/** The last sentence of a text, without the marks and numbers before it. */
const leadInOf = (text: string): string =>
  text
    .trim()
    .split(/\n|[.!?]\s+(?=\p{L})/u)
    .at(-1)!
    .replace(/^\P{L}+/u, '');

/**
 * Why the parts of a patch may be alternatives, given what stands between them. No list has every language's words of
 * choice, so parts belong together only if nothing but their files' names, or words that join them, stands there.
 */
export function doubtIn(gaps: string[], patches: FilePatch[]): string | undefined {
  const paths = patches.flatMap(({ from, to }) => [from, to]).filter((path) => path !== null);
  const names = [...paths, ...paths.map((path) => basename(path))].toSorted((one, other) => other.length - one.length);
  for (const gap of gaps) {
    const words = names.reduce((text, name) => text.replaceAll(name, ''), gap);
    if (!/[\p{L}\p{N}]/u.test(words.replace(/^\W*(in|file)\b/i, ''))) continue;
    const choice = OFFERS_CHOICE.exec(words)?.[0].replace(/^\W+/, '');
    if (choice) return `it says "${choice}" between them`;
    const leadIn = leadInOf(words.replace(/[^\p{L}\p{N}]+$/u, ''));
    if (!JOINS.test(leadIn)) return 'the words between them do not plainly join them';
  }
  return undefined;
}
