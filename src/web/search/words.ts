import * as stopword from 'stopword';
import { segmentsOf } from '../../base/segmenter.ts';

/** Scripts that put no space between words, or join particles to them. Their words are looked for as substrings. */
const JOINED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const JOINED_LETTER = String.raw`[[${JOINED}]&&[\p{L}\p{M}]]`;
const SPACED_LETTER = String.raw`[[\p{L}\p{M}\p{N}]--[${JOINED}]]`;
/** A run of a joined script, or one word of another. `Next.js`, `C++` and `don't` are one word each. */
const RUN = new RegExp(`(${JOINED_LETTER}{1,200})|${SPACED_LETTER}+(?:[._']${SPACED_LETTER}+)*(?:\\+\\+|#)?`, 'gv');
const HAS_JOINED = new RegExp(JOINED_LETTER, 'v');
const SPACE_BESIDE_JOINED = new RegExp(`(?<=${JOINED_LETTER}) | (?=${JOINED_LETTER})`, 'gv');

/** Korean particles, and the endings that make a verb of a noun. */
const KOREAN_ENDING =
  /(?<=..)(?:(?:하|되|했|됐|되었|하였|이었|였|합|됩|입|한|된|할|될|인)(?:습?니다|[다고며는여어지기면]|나요|가요?|까요?)?|이[다며고]|들?(?:에서|에게|으로|부터|까지|보다|처럼|이나|[이가의에와과로])?[은는을를의도만]?)$|(?<=.)[은는을를]$/u;
const STEM_LETTERS = 6;
const SAMPLE_CHARS = 5000;

/** What the library's lists lack. */
const MORE_STOP_WORDS: Record<string, string> = {
  eng:
    'not no nor its she will shall may does doing having when why whom whose so just again once off down per via ' +
    'upon within without during against among across around above below until however although though whether ' +
    "either every ours yours theirs itself themselves please don't doesn't didn't isn't wasn't aren't won't can't",
  spa: 'es son fue fueron ha han está están este esta estos estas ser hay entre cuál cómo dónde cuándo según',
  por: 'é são foi foram ser tem têm está estão há onde sobre segundo',
  kor: '있다 있는 있습니다 없다 대한 위한 통해 어떻게 언제 어디 얼마 알려줘 알려주세요 찾아줘 따르면',
  zho: '什么 怎么 如何 哪些 为什么 可以 我们 他们 这个 那个 以及 但是 因为 根据 是什么',
};

/** Text in the one form in which it is compared: lower case, with plain digits, spaces and apostrophes. */
export const fold = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/\p{Cf}/gu, '')
    .replaceAll(/[’‘ʼ]/g, "'");

const withoutAccents = (text: string): string =>
  text
    .normalize('NFD')
    .replaceAll(/[\u0300-\u036F]/g, '')
    .normalize('NFC');

let stopWordLists: Map<string, Set<string>> | undefined;

/** The stop words of each language, by its ISO 639-3 code. English is first, and so wins a tie. */
function stopWords(): Map<string, Set<string>> {
  if (stopWordLists) return stopWordLists;
  const lists = new Map<string, Set<string>>();
  for (const [name, list] of [['eng', []], ...Object.entries(stopword)] as [string, unknown][]) {
    const language = /^[a-z]{3}(?![a-z])/.exec(name)?.[0];
    if (!language || !Array.isArray(list)) continue;
    const more = MORE_STOP_WORDS[language]?.split(' ') ?? [];
    lists.set(language, new Set([...(lists.get(language) ?? []), ...(list as string[]), ...more]));
  }
  return (stopWordLists = lists);
}

export const isJoined = (word: string): boolean => HAS_JOINED.test(word);

/** The words of a text, as they are written. */
export function wordsIn(text: string): string[] {
  return [...text.matchAll(RUN)].flatMap(([run, joined]) =>
    joined ? [...segmentsOf(run, 'word')].map(({ segment }) => segment) : run,
  );
}

/** How many different stop words of a language are among these folded words. */
export const stopWordCount = (words: string[], language: string): number =>
  new Set(words.filter((word) => (word.length > 1 || isJoined(word)) && stopWords().get(language)?.has(word))).size;

const SCRIPTS = ['Latin', 'Cyrillic', 'Greek', 'Arabic', 'Hebrew', 'Devanagari', 'Bengali', 'Thai', 'Hangul', 'Han'];

/** The script of most of a text. A joined script's letter counts as several, since names in it are often Latin. */
export function scriptOf(text: string): string {
  const sample = text.slice(0, SAMPLE_CHARS).replaceAll(/[\p{sc=Hiragana}\p{sc=Katakana}]/gu, '字');
  const counts = SCRIPTS.map((script) => {
    const letters = sample.match(new RegExp(String.raw`\p{sc=${script}}`, 'gu')) ?? [];
    return letters.length * (isJoined(letters[0] ?? '') ? 4 : 1);
  });
  return SCRIPTS[counts.indexOf(Math.max(...counts))]!;
}

/** The language whose stop words a text has most of, as an ISO 639-3 code. One alone, such as "die", proves nothing. */
export function languageOf(text: string): string {
  const script = scriptOf(text);
  if (script === 'Hangul') return 'kor';
  if (script === 'Han') return /[\p{sc=Hiragana}\p{sc=Katakana}]/u.test(text) ? 'jpn' : 'zho';
  const words = [...new Set(wordsIn(fold(text.slice(0, SAMPLE_CHARS))))];
  let [best, most] = ['eng', script === 'Latin' ? 1 : 0];
  for (const language of stopWords().keys()) {
    const count = stopWordCount(words, language);
    if (count > most) [best, most] = [language, count];
  }
  return best;
}

/** A folded word without its Korean particle, or its English possessive. */
export const bareWord = (word: string): string => word.replace(KOREAN_ENDING, '').replace(/'s$/i, '');

/** What the forms of a folded word have in common, in most languages: its start, without an ending. */
export function stemOf(word: string): string {
  const bare = bareWord(word);
  if (isJoined(bare)) return bare;
  const plain = withoutAccents(bare.replace(/^\p{L}{1,2}'(?=...)/u, '')).replaceAll('.', '');
  if (/[\d_+#]/.test(plain) || bare.includes('.')) return plain;
  const stem = plain.replace(/(?<=...)(?:ing|ie[sd]|e[sdn]|[ao]s|(?<!s)s|[aeiouy]|[аеиоуыья]{1,2}[вмх]?и?)$/u, '');
  // A long word keeps more, so that "international" is not "internet".
  return stem.replace(/(?<=..)(.)\1$/u, '$1').slice(0, stem.length > 10 ? STEM_LETTERS + 2 : STEM_LETTERS);
}

/** Whether a word, as it is written, says something. An acronym does, even if it is spelt as a stop word is: WHO. */
export function isContentWord(word: string, language: string): boolean {
  const folded = fold(word);
  if (/^\d/.test(folded) || /^\p{sc=Hiragana}+$/u.test(folded)) return false;
  if (/^\p{Lu}{2,4}$/u.test(word) && !/^(AND|OR|NOT|THE)$/.test(word)) return true;
  const list = stopWords().get(language);
  if (list?.has(folded) || list?.has(bareWord(folded))) return false;
  return folded.length > 2 || isJoined(folded) || /[\p{Lu}\d#]/u.test(word);
}

/** A text as its bare words with one space around each, in which a quotation is looked for. */
export const asPhrase = (text: string): string =>
  ` ${withoutAccents(fold(text))
    .replaceAll("'", '')
    .replaceAll(/[^\p{L}\p{M}\p{N}]+/gu, ' ')
    .trim()} `.replaceAll(SPACE_BESIDE_JOINED, '');
