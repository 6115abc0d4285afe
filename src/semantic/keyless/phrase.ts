import { fold, stemOf, wordsIn } from '../../web/search/words.ts';

/** Symbols that stand for a word on a control. */
const SYMBOLS: [RegExp, string][] = [
  [/^\s*[x×✕✖╳]\s*$/iu, 'close'],
  [/[☰≡]/u, 'menu'],
  [/^\s*(?:…|\.\.\.|⋯|⋮)\s*$/u, 'more'],
  [/^\s*[›»>→]+\s*$/u, 'next'],
  [/^\s*[‹«<←]+\s*$/u, 'previous'],
  [/^\s*\+\s*$/u, 'add increase'],
  [/^\s*[-−]\s*$/u, 'decrease'],
  [/⚙/u, 'settings'],
  [/🔍|🔎/u, 'search'],
  [/🗑/u, 'delete'],
];
const MAX_CACHED_STEMS = 50_000;
const stems = new Map<string, string>();

/** As `stemOf`, but a short word keeps its last vowel, so that "menu" is not "men". */
const stemOfWord = (word: string): string => /^[a-z]{3}[aiou](?=s?$)/.exec(word)?.[0] ?? stemOf(word);

function cachedStem(word: string): string {
  if (stems.size > MAX_CACHED_STEMS) stems.clear();
  let stem = stems.get(word);
  if (stem === undefined) stems.set(word, (stem = stemOfWord(fold(word))));
  return stem;
}

/** The stems of a text's words, in order. */
export const stemsOf = (text: string): string[] => wordsIn(text).map(cachedStem);

/** Stems with a space around each, so that `includes` finds whole words and phrases. */
export const phraseOf = (words: string[]): string => ` ${words.join(' ')} `;

/** A control's name, or the word for the symbol that it consists of. */
export const spelledOut = (name: string): string =>
  (name.length <= 3 && SYMBOLS.find(([symbol]) => symbol.test(name))?.[1]) || name;

/** Parts the words of an id, a class or an address: `searchBox`, `icon_close`, `x.com/share`. */
export const splitIdentifiers = (text: string): string =>
  text.replaceAll(/(?<=\p{Ll})(?=\p{Lu})|[._]/gu, ' ') + (/\p{Ll}\p{Lu}/u.test(text) ? ` ${text}` : '');
