import { secretHider } from '../../machines/workflow/secrets.ts';
import { REDACTED, redactTokens } from '../base/secrets/redact.ts';

/** Any run of this many of a value's letters and digits is hidden, since a page may show only a part of it. */
const RUN_CHARS = 12;
/** So is any piece at which a text was cut. A shorter one than this may be chance, so it is dropped and gets no label. */
const CUT_CHARS = 4;
/** In a shorter text an ellipsis is the page's own, as in "Save as…", and cuts no word that only ends like a value. */
const MIN_CUT_TEXT_CHARS = 80;
/** A shorter value is hidden only as a whole word: "2" is in too many numbers. */
const WORD_CHARS = 6;
/** Only the start of a long value, such as a whole document in an editor, is looked for. */
const MAX_VALUE_CHARS = 65_536;
/** The search for a value's encodings is slow, and so is made only for this much of it. */
const MAX_ENCODED_CHARS = 200;
/** Unicode's noncharacters, each of which stands for one value until all have been found. */
const FIRST_MARK = 0xfdd0;
const MARK = /[\uFDD0-\uFDEF]/g;
/** A key or a token that no name marks as one: a long word with both letters and several digits. */
const KEY_LIKE = /(?<![\w-])(?=[\w-]*[a-z])(?=(?:[a-z_-]*\d){2})(?=[\w-]*[a-z\d]{16})[\w-]{20,}/gi;
/** Keys that are known by their prefix, and may have too few digits for the rule above. */
const PREFIXED_KEY = /\b(?:A[KS]IA[A-Z\d]{16}|(?:xox[a-z]-|sk-|[sr]k_(?:live|test)_|gh[pousr]_|glpat-)[\w-]{20,})/g;
const SPACED = /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}]/u;

/** A text's letters and digits, in lower case and without accents, with the range of the text that each came from. */
function lettersOf(text: string) {
  const [starts, ends]: [number[], number[]] = [[], []];
  let letters = '';
  for (const { 0: written, index } of text.matchAll(/[\p{L}\p{N}]\p{M}*/gu)) {
    letters += written
      .normalize('NFKD')
      .toUpperCase()
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N}]/gu, '')
      .replace('ς', 'σ');
    while (starts.length < letters.length) {
      starts.push(index);
      ends.push(index + written.length);
    }
  }
  return { letters, starts, ends };
}

interface Value {
  letters: string;
  mark: string;
}

type Found = [start: number, length: number, mark: string, isAtCut?: true];

/** Makes a function that finds values in a text's letters, whole or in part. `cuts` are the places of its ellipses. */
function finderOf(values: Value[]) {
  const runs = new Map<string, string>();
  for (const { letters, mark } of values)
    for (let at = 0; at + RUN_CHARS <= letters.length; at++) runs.set(letters.slice(at, at + RUN_CHARS), mark);

  return function* (text: string, cuts: number[]): Generator<Found> {
    for (let at = 0; at + RUN_CHARS <= text.length; at++) {
      const mark = runs.get(text.slice(at, at + RUN_CHARS));
      if (mark) yield [at, RUN_CHARS, mark];
    }
    for (const { letters, mark } of values) {
      if (letters.length < RUN_CHARS)
        for (let at = text.indexOf(letters); at >= 0; at = text.indexOf(letters, at + 1))
          yield [at, letters.length, mark];
      for (const cut of cuts)
        for (let length = 1; length < Math.min(RUN_CHARS, letters.length + 1); length++) {
          if (text.endsWith(letters.slice(0, length), cut)) yield [cut - length, length, mark, true];
          if (text.startsWith(letters.slice(-length), cut)) yield [cut, length, mark, true];
        }
    }
  };
}

/** Hides values in a text. `before` and `after` are the texts that it was split from, with which it may share a value. */
type Conceal = (text: string, before?: string, after?: string) => string;

/**
 * Makes a function that hides values in a page's text, in any case, spacing or usual encoding. An input becomes
 * `[input NAME]`, so that a model can still tell that the page shows it, and a field's own value becomes `[value]`.
 */
export function concealer(inputs: Record<string, string>, fieldValues: string[]): Conceal {
  const labels = ['[value]', ...Object.keys(inputs).map((name) => `[input ${name}]`)];
  const markAt = (index: number): string => String.fromCharCode(FIRST_MARK + index);
  const marked = Object.values(inputs).map((value, index) => [markAt(index + 1), value] as const);
  // An input comes last, so that its mark wins over that of the field that it was put in.
  const values = [...[...new Set(fieldValues)].map((value) => [markAt(0), value] as const), ...marked]
    .map(([mark, value]) => ({ mark, letters: lettersOf(value.slice(0, MAX_VALUE_CHARS)).letters }))
    .filter(({ letters }) => letters !== '');
  const find = finderOf(values);
  const encodable = marked.filter(([, value]) => value.length >= WORD_CHARS || /^[^\p{L}\p{N}\s]+$/u.test(value));
  const hideEncoded = secretHider(
    Object.fromEntries(encodable.map(([mark, value]) => [mark, value.slice(0, MAX_ENCODED_CHARS).toWellFormed()])),
  );

  function hideLetters(own: string, before: string, after: string): string {
    const text = `${before}\n${own}\n${after}`;
    const { letters, starts, ends } = lettersOf(text);
    const cuts = [...text.matchAll(/…/g)].map(({ index }) => starts.findLastIndex((start) => start < index) + 1);
    const isWordEdge = (at: number): boolean => !SPACED.test(text[at - 1] ?? '') || !SPACED.test(text[at] ?? '');
    const characters = text.split('');
    const dropped = characters.map(() => false);
    for (const [at, length, mark, isAtCut] of find(letters, cuts)) {
      const [start, end] = [starts[at]!, ends[at + length - 1]!];
      const isApart = length >= WORD_CHARS || (isWordEdge(start) && isWordEdge(end));
      if (isApart && !(isAtCut && length < CUT_CHARS)) characters.fill(mark, start, end);
      else if (isAtCut && (isApart || own.length >= MIN_CUT_TEXT_CHARS)) dropped.fill(true, start, end);
    }
    for (const [at, isDropped] of dropped.entries()) if (isDropped && characters[at] === text[at]) characters[at] = '';
    const kept = characters.slice(before.length + 1, before.length + 1 + own.length);
    return kept.join('').replaceAll(/([\uFDD0-\uFDEF])\1+/g, '$1');
  }

  return (text, before = '', after = '') =>
    redactTokens(hideLetters(hideEncoded(text.replaceAll(MARK, '')), before, after), (value) => /\d|.{16}/.test(value))
      .replaceAll(PREFIXED_KEY, REDACTED)
      .replaceAll(KEY_LIKE, REDACTED)
      .replaceAll(MARK, (mark) => labels[mark.charCodeAt(0) - FIRST_MARK]!);
}
