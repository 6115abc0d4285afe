import { element, findAll, isHeading, lineOf, proseOf, type Node } from './tree.ts';

const SENTENCE_END = /[.!?:…。！？؟।]["'”’»)\]]*$/u;
/** A paragraph with this many characters is prose, however it ends. */
const PROSE_SIZE = 100;
/** More loose lines than this in a row are content, such as an address or a poem. */
const MAX_LOOSE_LINES = 5;

const APPEAL =
  /^(?:advertisement|loading\b.{0,12}\.\.\.)$|^(?:copyright ?[©@(\d]|©)|all rights reserved\.?$|^(?:click here to )?(?:subscribe|sign up)\b.*\b(?:newsletters?|channel|inbox|our)\b/i;

const isPicture = (block: Node): boolean => block.tag === 'p' && block.size === 0;

function isBody(block: Node): boolean {
  if (block.size === 0 || isHeading(block)) return false;
  return block.tag !== 'p' || block.size >= PROSE_SIZE || SENTENCE_END.test(lineOf(block));
}

const FILE = /\.(?:pdf|zip|gz|csv|json|xlsx?|docx?|pptx?)(?:$|[?#])/i;
const siteOf = (url = ''): string | undefined => URL.parse(url)?.hostname.split('.').slice(-2).join('.');

/** A block that only leads to other pages of the site, as "Read more: …" does, or asks the reader to subscribe. */
function isTeaser(block: Node, addresses: string[]): boolean {
  if (block.size === 0 || !/^(?:p|ul|ol|h[2-6])$/.test(block.tag)) return false;
  const line = lineOf(block);
  if (block.size < 2 * PROSE_SIZE && APPEAL.test(line)) return true;
  if (block.linkSize > 0.9 * block.size && /\p{Lu} \p{Lu}/u.test(line) && line === line.toUpperCase()) return true;
  const isLabelled = block.linkSize > block.size / 2 && proseOf(block) < 25 && /^[^:]{3,25}:/.test(line);
  if (!isLabelled && (isHeading(block) || block.linkSize < 0.8 * block.size)) return false;
  const sites = addresses.map(siteOf);
  const isToSite = (url = '') => sites.includes(siteOf(url)) && !FILE.test(url);
  return findAll(block, ({ tag }) => tag === 'a').every(({ attributes }) => isToSite(attributes.href));
}

/** A short line that names what follows it. */
const isLabel = (block: Node): boolean =>
  isHeading(block) || (block.tag === 'p' && block.size > 0 && block.size < 30 && !/[.!?。]["”]?$/.test(lineOf(block)));

/** Drops the loose lines before the first sentence, which are the headline, dates and names. Pictures stay. */
function withoutPreamble(blocks: Node[]): Node[] {
  const first = blocks.findIndex(isBody);
  const [before, body] = [blocks.slice(0, first), blocks.slice(first)];
  if (first < 0 || before.filter(({ tag, size }) => tag === 'p' && size > 0).length > MAX_LOOSE_LINES) return blocks;
  const isSection = (block: Node) =>
    block === before.at(-1) && isHeading(block) && body.some(({ tag }) => tag === block.tag);
  return [...before.filter((block) => isPicture(block) || isSection(block)), ...body];
}

/** The running text of a simplified news story or blog post. The addresses are the page's own. */
export function trimStory(story: Node, addresses: string[]): Node {
  const teasers = new Set<Node | undefined>(story.children.filter((block) => isTeaser(block, addresses)));
  const blocks = story.children.filter((block, at, all) => {
    const startsTeasers = teasers.has(all[at + 1]) && (all[at + 1]!.tag !== 'p' || teasers.has(all[at + 2]));
    return !teasers.has(block) && !(startsTeasers && isLabel(block));
  });
  const end = blocks.findLastIndex((block) => !isHeading(block)) + 1;
  const trimmed = element('body', withoutPreamble(blocks.slice(0, end)));
  return trimmed.size > 0.6 * story.size ? trimmed : story;
}
