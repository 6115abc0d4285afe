import MarkdownIt from 'markdown-it';
import { EMPTY_CODE_BLOCK } from '../../browser/injected/chat/types.ts';
import { lettersOf } from './texts.ts';

/**
 * How a Markdown source compares with the answer on the page. Neither may have a word that the other lacks.
 * - `exact`: it would show the same characters
 * - `words`: the same words, and it opens in the same way
 * - `wordsOnly`: the same words, but it opens otherwise, as a text does that has lost its first marks
 * - `hasMoreCode`: the same but for code blocks that the page does not show
 */
export type Agreement = 'exact' | 'words' | 'wordsOnly' | 'hasMoreCode' | 'none';

type Token = ReturnType<typeof parser.parse>[number];

const parser = new MarkdownIt();

/** Stands for a part that a page may draw in its own way. The character after it says how many letters that may take. */
const FREE = '\uE000';
const COUNT_BASE = 0xf0000;
const MAX_COUNT = 0xfff0;
const FORMULA = /\$\$[^]{1,4000}?\$\$|\\\[[^]{1,4000}?\\\]|\\\(.{1,500}?\\\)|\$[^\s$][^\n$]{0,300}\$/g;
const TAG_OR_EMOJI = /<\/?[a-z][^<>\n]{0,300}>|(?<!\w):[a-z][\w+-]{1,30}:(?!\w)/g;
const DIAGRAM = /^(mermaid|dot|graphviz|plantuml|vega(-lite)?|svg|math|latex)$/;
/** What a page may put above or below a code block or a table: its language, or "Export to Sheets". */
const LABEL_LETTERS = 30;
/** What marks a formula or an escape in one Markdown and not in another. */
const UNSTABLE = /[\s\\$()[\]*_\u200B]+/g;
/** How a text ends whose line breaks were escaped for the stream. Such a text is not the model's Markdown. */
const ENCODED_END = /(<br ?\/?>|\\n)$/;
/** A source is not parsed if it is longer than the page by both this factor and this many characters. */
const [MAX_RATIO, MAX_EXCESS_CHARS] = [4, 200_000];
const SEAM_CHARS = 8;
const MAX_SEAMS = 50;

const free = (letters: number): string => FREE + String.fromCodePoint(COUNT_BASE + Math.min(letters, MAX_COUNT));
const tokensOf = (markdown: string): Token[] => parser.parse(markdown, {}).flatMap((token) => token.children ?? token);
const isCodeBlock = ({ type }: Token): boolean => type === 'fence' || type === 'code_block';

/** What a token shows, with a line break where a line or a block ends. */
function shownText({ type, content, block, nesting }: Token): string {
  if (type.endsWith('break') || (block && nesting < 0)) return '\n';
  return type === 'image' ? '' : content;
}

const hasOnly = (tokens: Token[], tags: string[]): boolean =>
  tokens.every(({ tag }) => ['', 'p', 'br', ...tags].includes(tag));

const textOf = (tokens: Token[]): string => tokens.map(shownText).join('');

const withFreeParts = (markdown: string): string =>
  markdown
    .replaceAll(FREE, '')
    .replaceAll(FORMULA, (formula) => free(3 * formula.length))
    .replaceAll(TAG_OR_EMOJI, (mark) => free(mark.length));

/** The source's text, with room for the labels that a page adds. A diagram's source is not shown at all. */
function expectedText(tokens: Token[], { showsCode }: { showsCode: boolean }): string {
  const label = free(LABEL_LETTERS);
  const expected = (token: Token): string => {
    if (!isCodeBlock(token)) return token.tag === 'table' ? label : shownText(token);
    return showsCode && !DIAGRAM.test(token.info.trim())
      ? label + token.content + label
      : label + free(2 * token.content.length);
  };
  return tokens.map(expected).join('');
}

/** The kinds of block and emphasis that a text opens with, and how many signs come before its first letter. */
function openingOf(tokens: Token[]): string {
  const at = tokens.findIndex((token) => token.type === 'image' || shownText(token).trim());
  const tags = tokens.slice(0, at + 1).filter(({ tag }) => tag && tag !== 'p');
  const [signs] = /^[^\p{L}\p{N}\uE000]*\uE000?/u.exec(tokens[at]?.content ?? '')!;
  return `${tags.map(({ tag }) => tag.replace(/\d/, '')).join()} ${signs.replaceAll(/[\s\\]/g, '').length}`;
}

/** Whether the page's letters are the source's, in order, with no more in each free part than it allows. */
function hasSameLetters(source: string, shown: string): boolean {
  const [first, ...rest] = source.split(FREE);
  const opening = lettersOf(first!);
  let [at, allowed] = [opening.length, 0];
  if (!shown.startsWith(opening)) return false;
  for (const [index, part] of rest.entries()) {
    const letters = lettersOf(part);
    allowed += part.codePointAt(0)! - COUNT_BASE;
    const found = index === rest.length - 1 ? shown.length - letters.length : shown.indexOf(letters, at);
    if (found < at || found - at > allowed || !shown.startsWith(letters, found)) return false;
    // A short word may be found too early, within a formula, so the next part may use what this one left.
    allowed = letters.length < LABEL_LETTERS ? allowed - (found - at) : 0;
    at = found + letters.length;
  }
  return at === shown.length;
}

const linesIn = (text: string): string[] => text.split('\n').flatMap((line) => line.replaceAll(/\s+/g, '') || []);

const spacedLines = (text: string): string =>
  text.trim().replaceAll(/\s+/g, (space) => (space.includes('\n') ? '\n' : ' '));

/** The words in scripts that separate them by spaces. A page may add a space between Chinese and Latin letters. */
const wordsIn = (text: string): string[] =>
  text.match(/[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Hangul}]+/gu) ?? [];

/** Whether `parts` runs together two lines or words that `others` has apart, as a text does that has lost its white space. */
function runsTogether(parts: string[], others: string[]): boolean {
  const [endings, text] = [new Set(parts.map((part) => part.slice(-SEAM_CHARS))), parts.join('\n')];
  const seams = others.slice(0, -1).flatMap((other, index) => {
    const ending = other.slice(-SEAM_CHARS);
    return endings.has(ending) ? [] : ending + others[index + 1]!.slice(0, SEAM_CHARS);
  });
  return seams.slice(0, MAX_SEAMS).some((seam) => text.includes(seam));
}

/** Cuts each code block to what the page shows of it, since a renderer may stop updating one that is being written. */
function shortenCodeBlocks(tokens: Token[], shown: string[]): void {
  const codeBlocks = tokens.filter(isCodeBlock);
  if (codeBlocks.length !== shown.length) return;
  for (const [index, codeBlock] of codeBlocks.entries()) {
    const start = withFreeParts(shown[index]!);
    if (lettersOf(codeBlock.content).startsWith(lettersOf(start))) codeBlock.content = start;
  }
}

/** Compares sources with `page`, the Markdown that was rebuilt from the answer on the page. */
export function comparerFor(page: string): (source: string) => Agreement {
  const pageTokens = tokensOf(page.replaceAll(`[${EMPTY_CODE_BLOCK}]`, '```\n```'));
  const shown = textOf(pageTokens);
  const [letters, lines, characters] = [lettersOf(shown), linesIn(shown), shown.replaceAll(UNSTABLE, '')];
  const outsideFormulas = tokensOf(withFreeParts(page));
  const [opening, words] = [openingOf(outsideFormulas), wordsIn(textOf(outsideFormulas))];
  const codeBlocks = pageTokens.filter(isCodeBlock).map(({ content }) => content);
  const isPlain = hasOnly(pageTokens, []) || (pageTokens.length === 1 && codeBlocks.length === 1);
  const hasMarks = !hasOnly(outsideFormulas, ['a', 'code']);
  const images = pageTokens.filter(({ type }) => type === 'image').length;
  const hosts = pageTokens
    .flatMap((token) => URL.parse(String(token.attrGet('href')))?.hostname.replace(/^www\./, '') ?? [])
    .filter((host) => !host.includes('xn--'));

  return (source) => {
    if (source.length > MAX_RATIO * page.length + MAX_EXCESS_CHARS) return 'none';
    // A page may show the source as it is.
    if (isPlain && spacedLines(source) === spacedLines(shown)) return 'exact';
    if (ENCODED_END.test(source.slice(-SEAM_CHARS * 2)) && !ENCODED_END.test(shown.trimEnd())) return 'none';
    const tokens = tokensOf(withFreeParts(source));
    shortenCodeBlocks(tokens, codeBlocks);
    if (!hasSameLetters(expectedText(tokens, { showsCode: true }), letters)) {
      const lacksCodeBlock = tokens.filter(isCodeBlock).length > codeBlocks.length;
      return lacksCodeBlock && hasSameLetters(expectedText(tokens, { showsCode: false }), letters)
        ? 'hasMoreCode'
        : 'none';
    }
    // The page may have a link, such as a citation, to which the source only refers.
    const lacksLink = hosts.some((host) => !source.toLowerCase().includes(host));
    const text = textOf(tokensOf(source));
    if (lacksLink || images >= source.split(/!\[|<img\b/).length || runsTogether(linesIn(text), lines)) return 'none';
    const sourceWords = wordsIn(textOf(tokens));
    if (runsTogether(sourceWords, words) || runsTogether(words, sourceWords)) return 'none';
    const isExact = text.replaceAll(UNSTABLE, '') === characters;
    // This rules out a plain copy for reading aloud, and one run of signs in place of another.
    if ((hasMarks && hasOnly(tokens, []) && !/[*_<#|]/.test(source)) || (!letters && !isExact)) return 'none';
    if (openingOf(tokens) !== opening) return 'wordsOnly';
    return isExact ? 'exact' : 'words';
  };
}
