import MarkdownIt, { type Token } from 'markdown-it';
import { sentencesIn } from '../../base/sentences.ts';
import { isClaim } from '../../contract/rounds/source-audit.ts';
import { QUOTATION } from './terms.ts';

/** An answer's Markdown, and the pages that its site named as sources. */
export interface Answer {
  text: string;
  citations?: { url: string; title: string | null }[];
}

/** A sentence and the addresses that it cites. */
export interface CitedClaim {
  text: string;
  urls: string[];
}

/** One paragraph, list item, heading or table row, with a mark in place of each link and note. */
interface Block {
  text: string;
  /** Its number in a numbered list, by which a `[1]` may refer to it. */
  number?: string;
  isQuoted: boolean;
  /** Whether it is a heading, or in a list of sources. */
  claimsNothing: boolean;
}

// Marks, made of private-use characters: a link with its address and text, a note such as [1], and a citation of either.
const LINK = /\uF8F0([^\uF8F1]*)\uF8F1([^\uF8F2]*)\uF8F2/g;
const NOTE = /\uF8F3([^\uF8F2]*)\uF8F2/g;
const CITE = /\uF8F4(\d+)\uF8F2/g;
/** `[1]`, `[1, 2]` or `[^name]`, unless it is a link's text, or in an address's query. */
const WRITTEN_NOTE =
  /\\?(?:\[\^([\w-]{1,40})\\?\]|\[(\d{1,3}(?:, ?\d{1,3}){0,20})\\?\])(?!\(|(?:\[\w*\]){0,5}=)|【(\d{1,3})】/g;
const NOTE_DEFINITION = /^\s*\uF8F3([^\uF8F2]*)\uF8F2(.*)$/s;
/** A full stop and the citations after it, which belong before it. */
const TRAILING_CITES = /([.!?。！？।]["”’»」)]{0,4})((?:[ ,;(（[]{0,4}\uF8F4\d+\uF8F2[)）\]]?){1,50})(?! ?\p{Ll})/gu;
const BRACKETED_CITES = /[(（[](?:sources?:|see)?(?:[ ,;]{0,4}\uF8F4\d+\uF8F2){1,50}[)）\]]/giu;
const SOURCES_HEADING =
  /^\P{L}{0,9}(?:(?:key|main|primary|further|additional|useful|related) )?(?:sources?|references?|citations?|links|bibliography|reading|resources|see also|quellen|fuentes|fontes|fonti|références|источники|출처|참고 ?(?:자료|문헌)?|参考(?:文献|资料|資料)?|出典|来源)\s*(?:[:：]|$)/iu;
/** A link's text that only names the source: a number, an address or a word such as "source". */
const MERE_NAME = /^\P{L}*$|^\S+\.\p{L}{2,}(?:\/\S*)?(?: ?\+\d+)?$|^https?:|^(?:source|link|here)\b\W*\d*$/iu;
/** Punctuation that ends a bare address in Chinese, Japanese and Korean, where no space follows it. */
const AFTER_BARE_ADDRESS = /(?<![(<])https?:\/\/[!-~]+(?=[。，、；：！？）」』】]|[은는을를에의]\S{0,2}\s)/g;

const markdown = new MarkdownIt({ linkify: true });
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

/** A web address without its fragment, which no server sees, and without credentials. */
function pageAddress(href: string): string | undefined {
  const url = URL.parse(href);
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  Object.assign(url, { hash: '', username: '', password: '' });
  return url.href;
}

function markedText(tokens: Token[]): string {
  let isInLink = false;
  const pieces = tokens.map((token) => {
    if (token.tag === 'a') isInLink = token.nesting === 1;
    if (token.tag === 'a') return isInLink ? `\uF8F0${token.attrGet('href')}\uF8F1` : '\uF8F2';
    if (token.type.endsWith('break')) return '\n';
    if (token.type === 'text' && !isInLink) return token.content;
    return token.type === 'image' ? '' : token.content.replaceAll(NOTE, token.type === 'text' ? '$1' : '');
  });
  return pieces.join('');
}

function blocksOf(text: string): Block[] {
  const source = text
    .replaceAll(/[\uF8F0-\uF8F4]/g, '')
    .replaceAll(AFTER_BARE_ADDRESS, '$& ')
    .replaceAll(WRITTEN_NOTE, (_, named?: string, numbers?: string, wide?: string) =>
      (named ?? numbers ?? wide!).replaceAll(/([\w-]+)(?:, ?)?/g, ' \uF8F3$1\uF8F2'),
    )
    .replaceAll(/^ (?=\uF8F3)/gm, '');
  const blocks: Block[] = [];
  let [quoteDepth, isInSources] = [0, false];
  let [number, row]: [string?, Block?] = [];
  const tokens = markdown.parse(source, {});
  for (const [index, token] of tokens.entries()) {
    if (token.tag === 'blockquote') quoteDepth += token.nesting;
    if (token.tag === 'li') number = (token.nesting === 1 && token.info) || undefined;
    if (token.type === 'tr_open') blocks.push((row = { text: '', isQuoted: false, claimsNothing: isInSources }));
    if (token.type === 'tr_close') row = undefined;
    if (token.type !== 'inline') continue;
    const marked = markedText(token.children!);
    if (row) {
      row.text += `${marked.replaceAll(/[.!?]\s/g, ', ')} | `;
      continue;
    }
    const isHeading = tokens[index - 1]!.type === 'heading_open';
    const namesSources = SOURCES_HEADING.test(marked.split('\n')[0]!);
    // A list of sources lasts until the next heading, or the next paragraph that is none of them.
    if (isHeading || (token.level === 1 && !marked.includes('\uF8F0'))) isInSources = namesSources;
    for (const line of marked.split(/\n(?=\uF8F3[^\n]*\uF8F0)/))
      blocks.push({
        text: line,
        number,
        isQuoted: quoteDepth > 0,
        claimsNothing: isHeading || isInSources || namesSources,
      });
  }
  return blocks;
}

const linksIn = (marked: string): string[] =>
  [...marked.matchAll(LINK)].flatMap(([, href]) => pageAddress(href!) ?? []);

/** Sentences, but a quotation stays whole. */
function wholeSentences(text: string): string[] {
  // No sentence ends before a bracket, so one is put after each full stop inside a quotation, for the while.
  const guarded = text.replaceAll(QUOTATION, (quoted) => quoted.replaceAll(/[.!?。！？](?=..)/gs, '$&(\uF8F3'));
  return sentencesIn(guarded).map((sentence) => sentence.replaceAll('(\uF8F3', ''));
}

/** Whether a link's text is part of its sentence, and not the name of a source that stands beside it. */
function isProse(label: string, href: string, before: string, after: string, titles: Set<string>): boolean {
  if (MERE_NAME.test(label) || titles.has(label)) return false;
  if (/^ ?\p{Ll}/u.test(after)) return true;
  if (URL.parse(href)?.hostname.split('.').includes(label.toLowerCase().replaceAll(' ', ''))) return false;
  return !/(?:^|[.!?。！？:：|(（[—–\uF8F2])["”’»)]?[ ,;]*$/.test(before);
}

const tidy = (sentence: string): string =>
  sentence
    .replaceAll(BRACKETED_CITES, '')
    .replaceAll(CITE, '')
    .replaceAll(/\s+/g, ' ')
    .replaceAll(/[ ,;]+(?=[.,!?]\W{0,2}( |$)|[。，])/g, '')
    .replaceAll(/^[ |—–-]+|[ |]+$/g, '');

/** Every address that an answer cites outside its code, and the sentences that carry them. */
export function citationsIn({ text, citations = [] }: Answer): { urls: string[]; claims: CitedClaim[] } {
  const blocks = blocksOf(text);
  const titles = new Set(citations.flatMap(({ title }) => title ?? []));
  const notes = new Map<string, string[]>();
  for (const block of blocks)
    if (block.number && block.text.includes('\uF8F0')) notes.set(block.number, linksIn(block.text));
  for (const block of blocks) {
    const [, label, definition = ''] = NOTE_DEFINITION.exec(block.text) ?? [];
    if (!label || linksIn(definition).length === 0) continue;
    notes.set(label, linksIn(definition));
    block.claimsNothing = true;
  }

  const cited: string[][] = [];
  const cite = (urls: string[] = []): string => `\uF8F4${cited.push(urls) - 1}\uF8F2`;
  const claims = blocks.flatMap((block, index): CitedClaim[] => {
    if (block.claimsNothing) return [];
    const prose = block.text
      .replaceAll(LINK, (link: string, href: string, label: string, at: number, whole: string) => {
        const [before, after] = [whole.slice(Math.max(0, at - 10), at), whole.slice(at + link.length)];
        return (isProse(label, href, before, after.slice(0, 2), titles) ? label : '') + cite(linksIn(link));
      })
      .replaceAll(NOTE, (_, label: string) => cite(notes.get(label)))
      .replaceAll('\n', ' ')
      .replaceAll(TRAILING_CITES, '$2$1');
    let previous = blocks[index - 1]?.isQuoted
      ? blocks[index - 1]!.text.replaceAll(LINK, '$2').replaceAll(NOTE, '')
      : '';
    return wholeSentences(prose).flatMap((sentence) => {
      const urls = [...new Set([...sentence.matchAll(CITE)].flatMap(([, number]) => cited[Number(number)]!))];
      // "Source: …", or the name under a block quotation, cites what stands before it.
      const own = tidy(sentence);
      const onlyPoints = SOURCES_HEADING.test(own) || !/[\p{L}\d]/u.test(own) || /^\s*[—–]/.test(sentence);
      const claim = onlyPoints ? previous : own;
      previous = claim;
      const statesSomething = isClaim(claim.replace(/[:：]$/, '')) || /\d/.test(claim);
      return urls.length > 0 && statesSomething ? { text: claim, urls } : [];
    });
  });
  const named = citations.flatMap(({ url }) => pageAddress(url) ?? []);
  return { urls: [...new Set([...blocks.flatMap((block) => linksIn(block.text)), ...named])], claims };
}
