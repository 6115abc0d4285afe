import { phraseOf, stemsOf } from './phrase.ts';
import {
  BESIDE,
  CONTENT_WORDS,
  VERB_AND_OBJECT,
  FILLER_WORDS,
  KINDS,
  LANGUAGE_NAMES,
  OPTIONAL_WORDS,
  ORDINALS,
  PLACE_WORDS,
  SYNONYMS,
  type Kind,
} from './vocabulary.ts';

/** One word of a query, or several that are one idea, such as "sign in". */
export interface Term {
  phrase: string;
  synonyms: string[];
  /** A control that lacks it may still be the one meant. */
  isOptional: boolean;
  weight: number;
  /** It says what to do, so the control itself must have it. */
  isVerb: boolean;
  /** It follows "next to" or the like, and so is not in the control's own name. */
  isBeside: boolean;
  /** It names a part of the page. */
  isPlace: boolean;
  /** For "second" or "last": the index that it means among controls of one name. */
  ordinal?: number;
}

export interface Query {
  terms: Term[];
  kind?: Kind;
}

/** A word such as "next" or "delete" says what the control does, and so counts for more than its object. */
const WEIGHTS = { verb: 1.8, interfaceWord: 1.2 };
const MAX_PHRASE_WORDS = 4;
const keyOf = (text: string): string => phraseOf(stemsOf(text));

const synonyms = new Map<string, string[]>();
for (const phrases of [...SYNONYMS, ...LANGUAGE_NAMES].map((group) => group.map(keyOf)))
  for (const phrase of phrases)
    synonyms.set(phrase, [...(synonyms.get(phrase) ?? []), ...phrases.filter((other) => other !== phrase)]);
const kinds = new Map(KINDS.flatMap((kind) => kind.words.map((word) => [keyOf(word), kind])));
const ordinals = new Map([...ORDINALS].map(([word, index]) => [keyOf(word), index]));
const optional = new Set(OPTIONAL_WORDS.map(keyOf));
const places = new Set(PLACE_WORDS.map(keyOf));
const contentWords = new Set(CONTENT_WORDS.map(keyOf));
const fillers = new Set(FILLER_WORDS.map(keyOf));

export const isFiller = (stem: string): boolean => fillers.has(` ${stem} `);

/** Cuts stems into phrases: the longest that the vocabulary has at each place, or else one word. */
function phrasesIn(stems: string[]): string[] {
  const phrases: string[] = [];
  for (let at = 0; at < stems.length;) {
    let length = Math.min(MAX_PHRASE_WORDS, stems.length - at);
    const phrase = (): string => phraseOf(stems.slice(at, at + length));
    while (length > 1 && !synonyms.has(phrase()) && !kinds.has(phrase()) && !places.has(phrase())) length--;
    phrases.push(phrase());
    at += length;
  }
  return phrases;
}

export function parseQuery(text: string): Query {
  const [own = [], ...others] = text.split(BESIDE).map((part) => phrasesIn(stemsOf(part)));
  const phrases = [...new Set([...own, ...others.flat()])].filter((phrase) => !fillers.has(phrase));
  const [first = ''] = phrases;
  const verb = VERB_AND_OBJECT.test(text) && synonyms.has(first) && !optional.has(first) ? first : undefined;
  // In "back to top", the last word is a name.
  const isPlace = (phrase: string): boolean =>
    (!!verb && phrase !== verb && contentWords.has(phrase)) ||
    (places.has(phrase) && (phrase !== phrases.at(-1) || /\b(in|at|on|from|of)\b/i.test(text)));
  const isSubject = (phrase: string): boolean => !kinds.has(phrase) && !ordinals.has(phrase) && !isPlace(phrase);
  const required = phrases.filter((phrase) => isSubject(phrase) && !optional.has(phrase));
  // In "the menu button" or "About us page" no word would be required, so the likeliest to be a name is.
  const fallback = phrases.find((phrase) => isSubject(phrase) && synonyms.has(phrase)) ?? phrases.findLast(isSubject);
  if (required.length === 0) required.push(fallback ?? phrases.find(isPlace) ?? '');
  const terms = phrases.map((phrase) => ({
    phrase,
    synonyms: synonyms.get(phrase) ?? [],
    isOptional: !required.includes(phrase),
    weight: phrase === verb ? WEIGHTS.verb : synonyms.has(phrase) ? WEIGHTS.interfaceWord : 1,
    isVerb: phrase === verb,
    isBeside: own.length > 0 && !own.includes(phrase),
    isPlace: isPlace(phrase) && !required.includes(phrase),
    ordinal: ordinals.get(phrase),
  }));
  // A verb's object is not the control: "clear the search box", "the icon that opens the search box".
  const beforeClause = own.includes(' that ') ? own.slice(0, own.indexOf(' that ')) : own;
  return { terms, kind: verb ? undefined : beforeClause.map((phrase) => kinds.get(phrase)).find(Boolean) };
}
