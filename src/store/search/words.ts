import { stemmer } from 'stemmer';

/* How a text and a query are cut into the tokens that the index compares. */

/** The scripts in which spaces do not mark off words. Each character is a token, so any run of them can be found. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ーｰ`;
/** One such character or an emoji, a name such as C++ or C#, or a run of letters and digits. */
const WORD = new RegExp(
  String.raw`[${UNSPACED}\p{Extended_Pictographic}][\p{M}ﾞﾟ]*|[A-Za-z](?:\+\+|#(?!\w))|[[\p{L}\p{N}\p{M}]--[${UNSPACED}]]+`,
  'gv',
);
/** What a query asks for as one: a phrase in quotes, a run of unspaced characters, or whatever else has no space. */
const TERM = new RegExp(String.raw`["“][^"”]+["”]|[${UNSPACED}][${UNSPACED}\p{M}ﾞﾟ]*|[^\s"${UNSPACED}]+`, 'gu');
/** Where `parseHTTPHeader` is cut. */
const CAMEL_CASE = /(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
/** Accents, Hebrew's and Arabic's vowel points, and the marks that choose an emoji's style. */
const OPTIONAL_MARKS = /[\u0300-\u036F\u0591-\u05C7\u064B-\u065F\uFE00-\uFE0F]/g;
/** The letters that people type without their stroke or ligature, which Unicode does not take apart. */
const PLAIN: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };

const MAX_WORD_CHARS = 100;
const MAX_REMEMBERED = 50_000;

interface Tokens {
  /** The word in lower case, without accents or an English ending. */
  token: string;
  /** The tokens of its parts, if it is in camel case. */
  parts: string[];
}

export interface Word extends Tokens {
  start: number;
  end: number;
}

function tokenOf(word: string): string {
  const bare = word.normalize('NFKD').toLowerCase().replaceAll(OPTIONAL_MARKS, '').normalize('NFC');
  return stemmer(bare.replaceAll(/[ßæœøłđıς]/g, (letter) => PLAIN[letter]!));
}

/** The words that were met lately. Most of any text is a few thousand words, so this saves most of the work. */
const remembered = new Map<string, Tokens>();

function tokensOf(word: string): Tokens {
  if (word.length > MAX_WORD_CHARS) return { token: tokenOf(word.slice(0, MAX_WORD_CHARS)), parts: [] };
  const known = remembered.get(word);
  if (known) return known;
  const parts = word.split(CAMEL_CASE);
  const tokens = { token: tokenOf(word), parts: parts.length > 1 ? parts.map(tokenOf) : [] };
  if (remembered.size === MAX_REMEMBERED) remembered.clear();
  remembered.set(word, tokens);
  return tokens;
}

/** The words of a text that is in Unicode's composed form. */
export function* wordsIn(text: string): Generator<Word> {
  for (const { 0: word, index: start } of text.matchAll(WORD)) {
    const { token, parts } = tokensOf(word);
    if (token) yield { token, parts, start, end: start + word.length };
  }
}

/** A text as the index stores it: its tokens in order, and then the parts of its names in camel case. */
export function indexedText(text: string): string {
  const [tokens, names] = [[] as string[], new Set<string>()];
  for (const { token, parts } of wordsIn(text.normalize())) {
    tokens.push(token);
    if (parts.length > 0) names.add(parts.join(' '));
  }
  return [...tokens, ...names].join(' ');
}

/** One thing that a query asks for. */
export interface Term {
  /** The runs of tokens, any of which will do: `userName` finds `username` and `user_name`. */
  spellings: string[][];
  /** Its last token may be only the start of a word. */
  isPrefix: boolean;
}

export function termsIn(query: string): Term[] {
  return [...new Set(query.normalize().match(TERM))].flatMap((typed) => {
    const words = [...wordsIn(typed)];
    const whole = words.map(({ token }) => token);
    const apart = words.flatMap(({ token, parts }) => (parts.length > 0 ? parts : token));
    const spellings = apart.length > whole.length ? [whole, apart] : [whole];
    return words.length > 0 ? { spellings, isPrefix: typed.endsWith('*') } : [];
  });
}
