import { isStated, splitFigures, type Figure } from './figures.ts';
import { bareWord, fold, isContentWord, stemOf, wordsIn } from './words.ts';

/** A quotation, in the marks of any language. A straight mark after a digit is inches. */
export const QUOTATION =
  /(?<![\p{sc=Latin}\d])"[^"]{1,2000}"|“[^“”]{1,2000}”|„[^„“”]{1,2000}[“”]|«[^«»]{1,2000}»|「[^「」]{1,2000}」|『[^『』]{1,2000}』|(?<![\p{L}\d])‘[^‘]{1,2000}?’(?!\p{sc=Latin})/gu;

const NAME = /(?<=[\p{L}\d,] )\p{Lu}\p{Ll}{2,}(?![\p{L}\d])/gu;

/** The capitalised words inside a sentence. German has them for every noun, so they tell nothing there. */
export const namesIn = (sentence: string, language: string): string[] =>
  language === 'deu' ? [] : (sentence.match(NAME) ?? []);

/** What a page must hold to bear out a sentence or a query. */
export interface Terms {
  /** Its words that say something, as they are written, by their stems. */
  words: Map<string, string>;
  figures: Figure[];
  /** Its quotations, without their marks. */
  quotations: string[];
}

export function termsOf(text: string, language: string): Terms {
  const { figures, rest } = splitFigures(fold(text), language);
  const outsideFigures = new Set(wordsIn(rest));
  // A word with a digit in it, such as H100, is a word and a figure both.
  const written = wordsIn(text.normalize('NFKC').replaceAll('’', "'")).filter(
    (word) => isContentWord(word, language) && (outsideFigures.has(fold(word)) || /\d/.test(word)),
  );
  return {
    words: new Map(written.map((word) => [stemOf(fold(word)), bareWord(word)])),
    figures: figures.filter(isStated),
    quotations: (text.match(QUOTATION) ?? []).map((quoted) => quoted.slice(1, -1)),
  };
}
