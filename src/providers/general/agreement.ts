import MarkdownIt from 'markdown-it';
import { EMPTY_LISTING } from '../../browser/page/types.ts';
import { lettersOf } from './texts.ts';

/**
 * How a Markdown source compares with the answer on the page. Neither may have a word that the other lacks.
 * - `exact`: it would show the same characters
 * - `words`: the same words, and it opens in the same way
 * - `wordsOnly`: the same words, but it opens otherwise, as a text does that has lost its first marks
 * - `hasMoreCode`: the same but for listings that the page does not show
 */
export type Agreement = 'exact' | 'words' | 'wordsOnly' | 'hasMoreCode' | 'none';

type Token = ReturnType<typeof parser.parse>[number];

const parser = new MarkdownIt();

/** Stands for a part that a page may draw in its own way. The character after it says how many letters that may take. */
const FREE = '\uE000';
const COUNT_BASE = 0xf0000;
const FORMULA = /\$\$[^]{1,4000}?\$\$|\\\[[^]{1,4000}?\\\]|\\\(.{1,500}?\\\)|\$[^\s$][^\n$]{0,300}\$/g;
const TAG_OR_EMOJI = /<\/?[a-z][^<>\n]{0,300}>|(?<!\w):[a-z][\w+-]{1,30}:(?!\w)/g;
const DIAGRAM = /^(mermaid|dot|graphviz|plantuml|vega(-lite)?|svg|math|latex)$/;
/** A listing's header, with its language and buttons. */
const LABEL_LETTERS = 30;
/** What marks a formula or an escape in one Markdown and not in another. */
const UNSTABLE = /[\s\\$()[\]*_\u200B]+/g;

const free = (letters: number): string => FREE + String.fromCodePoint(COUNT_BASE + Math.min(letters, 0xfff0));
const flatten = (markdown: string): Token[] => parser.parse(markdown, {}).flatMap((token) => token.children ?? token);

const isListing = ({ type }: Token): boolean => type === 'fence' || type === 'code_block';
const shownText = (token: Token): string => (token.type === 'image' ? '' : token.content);

/** The kinds of block and emphasis that a text opens with, and how many signs come before its first letter. */
function openingOf(tokens: Token[]): string {
  const at = tokens.findIndex((token) => shownText(token).trim());
  const tags = tokens.slice(0, at + 1).filter(({ tag }) => tag && tag !== 'p');
  const [signs] = /^[^\p{L}\p{N}\uE000]*\uE000?/u.exec(tokens[at]?.content ?? '')!;
  return `${tags.map(({ tag }) => tag.replace(/\d/, '')).join()} ${signs.replaceAll(/[\s\\]/g, '').length}`;
}

const withFreeParts = (markdown: string): string =>
  markdown
    .replaceAll(FREE, '')
    .replaceAll(FORMULA, (formula) => free(3 * formula.length))
    .replaceAll(TAG_OR_EMOJI, (mark) => free(mark.length));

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

/** Compares sources with `page`, the Markdown that was rebuilt from the answer on the page. */
export function comparerFor(page: string): (source: string) => Agreement {
  const pageTokens = flatten(page.replaceAll(`[${EMPTY_LISTING}]`, '``` \n```'));
  const shown = pageTokens.map(shownText).join('');
  const [letters, characters] = [lettersOf(shown), shown.replaceAll(UNSTABLE, '')];
  const opening = openingOf(flatten(withFreeParts(page)));
  const hosts = pageTokens.flatMap(
    (token) => URL.parse(String(token.attrGet('href')))?.hostname.replace(/^www\./, '') ?? [],
  );
  const pageListings = pageTokens.filter(isListing);
  const images = pageTokens.filter(({ type }) => type === 'image').length;

  return (source) => {
    // A page may show the source as it is.
    if (source.replaceAll(/\s+/g, '') === shown.replaceAll(/\s+/g, '')) return 'exact';
    const tokens = flatten(withFreeParts(source));
    // A renderer may stop updating a listing that is still being written. The start of one is no other text than the whole.
    const listings = tokens.filter(isListing);
    for (const [index, { content }] of listings.length === pageListings.length ? pageListings.entries() : [])
      if (lettersOf(listings[index]!.content).startsWith(lettersOf(withFreeParts(content))))
        listings[index]!.content = withFreeParts(content);
    const textWith = (listing: (token: Token) => string): string =>
      tokens.map((token) => (isListing(token) ? listing(token) : shownText(token))).join('');
    const asShown = ({ info, content }: Token): string =>
      DIAGRAM.test(info.trim())
        ? free(2 * content.length + LABEL_LETTERS)
        : free(LABEL_LETTERS) + content + free(LABEL_LETTERS);
    if (!hasSameLetters(textWith(asShown), letters)) {
      const withoutCode = textWith(({ content }) => free(content.length));
      return listings.length > 0 && hasSameLetters(withoutCode, letters) ? 'hasMoreCode' : 'none';
    }
    // Such as a citation, whose address the source only refers to.
    const lacksLink = hosts.some((host) => !host.includes('xn--') && !source.toLowerCase().includes(host));
    if (lacksLink || images > source.split(/!\[|<img\b/).length - 1) return 'none';
    if (openingOf(tokens) !== opening) return 'wordsOnly';
    return flatten(source).map(shownText).join('').replaceAll(UNSTABLE, '') === characters ? 'exact' : 'words';
  };
}
