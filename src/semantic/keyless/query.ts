import { phraseOf, stemsOf } from './phrase.ts';
import { FILLER_WORDS, KINDS, OPTIONAL_WORDS, ORDINALS, SYNONYMS, type Kind } from './vocabulary.ts';

/** One word of a query, or several that are one idea, such as "sign in". */
export interface Term {
  phrase: string;
  synonyms: string[];
  /** A control that lacks it may still be the one meant. */
  isOptional: boolean;
  /** For "second" or "last": the index that it means among controls of one name. */
  ordinal?: number;
}

export interface Query {
  terms: Term[];
  kind?: Kind;
}

const MAX_PHRASE_WORDS = 4;
const keyOf = (text: string): string => phraseOf(stemsOf(text));

const synonyms = new Map<string, string[]>();
for (const phrases of SYNONYMS.map((group) => group.map(keyOf)))
  for (const phrase of phrases)
    synonyms.set(phrase, [...(synonyms.get(phrase) ?? []), ...phrases.filter((other) => other !== phrase)]);
const kinds = new Map(KINDS.flatMap((kind) => kind.words.map((word) => [keyOf(word), kind])));
const ordinals = new Map([...ORDINALS].map(([word, index]) => [keyOf(word), index]));
const optional = new Set(OPTIONAL_WORDS.map(keyOf));
const fillers = new Set(FILLER_WORDS.map(keyOf));

export const isFiller = (stem: string): boolean => fillers.has(` ${stem} `);

/** Cuts stems into phrases: the longest that the vocabulary has at each place, or else one word. */
function phrasesIn(stems: string[]): string[] {
  const phrases: string[] = [];
  for (let at = 0; at < stems.length;) {
    let length = Math.min(MAX_PHRASE_WORDS, stems.length - at);
    const phrase = (): string => phraseOf(stems.slice(at, at + length));
    while (length > 1 && !synonyms.has(phrase()) && !kinds.has(phrase())) length--;
    phrases.push(phrase());
    at += length;
  }
  return phrases;
}

export function parseQuery(text: string): Query {
  const phrases = [...new Set(phrasesIn(stemsOf(text)))].filter((phrase) => !fillers.has(phrase));
  const terms = phrases.map((phrase) => ({
    phrase,
    synonyms: synonyms.get(phrase) ?? [],
    isOptional: optional.has(phrase) || kinds.has(phrase) || ordinals.has(phrase),
    ordinal: ordinals.get(phrase),
  }));
  // In "the menu button" no word would be required, so the last that is not the kind is.
  const subject = terms.findLast(({ phrase, ordinal }) => !kinds.has(phrase) && ordinal === undefined);
  if (subject && terms.every(({ isOptional }) => isOptional)) subject.isOptional = false;
  return { terms, kind: phrases.map((phrase) => kinds.get(phrase)).find(Boolean) };
}
