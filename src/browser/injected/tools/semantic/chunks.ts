import type { Chunk } from '../../../../contract/page/observation.ts';
import { truncate } from '../../dom/text.ts';
import type { Item } from '../read/tree.ts';
import { lastRefOf } from '../refs.ts';

const CHUNK_CHARS = 400;
/** A row begins a new chunk only after this much text, so that a menu is not one chunk for each of its links. */
const ROW_CHUNK_CHARS = 80;
const ROWS = new Set(['row', 'listitem', 'article', 'group']);
/** As much of a text as fits in a chunk, up to a space if there is one. */
const PIECE = new RegExp(String.raw`\S.{0,${CHUNK_CHARS - 2}}(?= |$)|\S.{0,${CHUNK_CHARS - 2}}`, 'gu');

/** Divides the wanted text of a page into regions, at its headings, landmarks and rows. */
export function chunksOf(tree: Item[], isWanted: (item: Item) => boolean, redact: (text: string) => string): Chunk[] {
  const chunks: Chunk[] = [];
  let open: Chunk | undefined;
  let isAfterLink = false;

  function add(text: string, { kind, role, element }: Item): void {
    if (!open || open.text.length + text.length >= CHUNK_CHARS)
      chunks.push((open = { id: `c${chunks.length + 1}`, text: '', refs: [] }));
    // A link may be part of a sentence. Anything else is a line of its own.
    const gap = role === 'link' || (isAfterLink && kind === 'text') ? ' ' : '\n';
    open.text += (open.text && gap) + text;
    if (kind === 'control') open.refs.push(lastRefOf(element)!);
    isAfterLink = role === 'link';
  }

  function visit(item: Item): void {
    const { kind, role, name, children } = item;
    const isPlace = kind === 'landmark';
    if (isPlace || kind === 'heading' || (ROWS.has(role) && (open?.text.length ?? 0) > ROW_CHUNK_CHARS))
      open = undefined;
    if (kind !== 'structure' && !isPlace && isWanted(item)) {
      const text = redact(name);
      if (kind === 'control') add(`[${truncate(text, 160) || role}]`, item);
      else for (const piece of text.match(PIECE) ?? []) add(piece, item);
    }
    children.forEach(visit);
    if (isPlace) open = undefined;
  }

  tree.forEach(visit);
  return chunks;
}
