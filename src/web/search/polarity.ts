import { fold, stemOf, wordsIn } from './words.ts';

/** The words that deny, in English and the commonest in other languages. "No. 1" and "not only" deny nothing. */
const DENIAL =
  /(?<![\p{L}-])(?:not(?! only| just)|no(?!\.)|never|neither|nor|none|cannot|without|\p{L}+n't|nicht|kein\p{L}*|nie|pas|jamais|non|não|nunca|niet|geen|не|нет)(?![\p{L}-])/gu;
/** A number, with its minus sign if it has one. A hyphen after a word or a digit is none, nor is a spaced dash. */
const NUMBER = /((?<![\p{L}\d%)-])[-−]\p{Sc}?)?(\d[\d.,]*\d|\d)/gu;
/** A denial is about one of the next few words. */
const REACH_WORDS = 3;

const stemsIn = (text: string): string[] => wordsIn(text).map(stemOf);

/** Whether one text denies a word that the other has, while the other denies nothing. */
function deniesAlone(one: string, other: string): boolean {
  if (other.search(DENIAL) >= 0) return false;
  const shared = new Set(stemsIn(other));
  return [...one.matchAll(DENIAL)].some(({ 0: word, index }) =>
    stemsIn(one.slice(index + word.length))
      .slice(0, REACH_WORDS)
      .some((stem) => shared.has(stem)),
  );
}

const signedNumbers = (text: string): Set<string> =>
  new Set([...text.matchAll(NUMBER)].map(([, minus, digits]) => (minus ? '-' : '') + digits));

/** Whether a claim and a page's sentence, which share their words, differ by a "not" or by a minus sign. */
export function mayContradict(claim: string, sentence: string): boolean {
  const [own, other] = [fold(claim), fold(sentence)];
  const held = signedNumbers(other);
  const isFlipped = (number: string): boolean => !held.has(number) && held.has(`-${number}`.replace('--', ''));
  return deniesAlone(own, other) || deniesAlone(other, own) || [...signedNumbers(own)].some(isFlipped);
}
