import type { Reading } from '../../../../contract/page/read-views.ts';
import type { ReadOptions } from '../../../../contract/page/read.ts';
import { pageRoot } from '../../dom/flat-tree.ts';
import { isInViewport } from '../../dom/visibility.ts';
import { findOne, type Query } from '../find.ts';
import { renderedText } from '../rendered-text.ts';
import { redactor } from '../secrets.ts';
import { compare, lineOfChange, snapshotOf, type Change, type Snapshot } from './diff.ts';
import { lineOf, type LineFormat } from './lines.ts';
import { summaryOf } from './summary.ts';
import { withRowLines } from './table-rows.ts';
import { flatten, treeOf, type Item } from './tree.ts';

/** A line of output. It is lazy, so that only printed lines are assigned refs. */
type Line = () => string;

const SKELETON_DEPTH = 2;
const SKELETON_LEAVES = 5;
/** The snapshots that `--diff` compares with, for the page and for each element that has been read. */
const lastSnapshots = new WeakMap<Element, Snapshot>();

/** Keeps the items that are wanted, and lifts the children of the others into their place. */
function keep(items: Item[], isWanted: (item: Item, children: Item[]) => boolean): Item[] {
  return items.flatMap((item) => {
    const children = item.children.length > 0 ? keep(item.children, isWanted) : item.children;
    return isWanted(item, children) ? [{ ...item, children }] : children;
  });
}

function filterFor({ filter, text, skeleton, compact }: ReadOptions, root: Element) {
  return ({ kind, element, name, role }: Item, children: Item[]): boolean => {
    if (kind === 'text') return text && !skeleton;
    if (element === root && root !== pageRoot()) return true;
    if (kind === 'structure') return filter === 'all' || (skeleton && children.length > SKELETON_LEAVES);
    if (kind !== 'landmark' || role === 'iframe' || role === 'progressbar') return true;
    return !!name || (children.length > 0 && !compact);
  };
}

function outline(
  top: Item[],
  { depth, skeleton, compact }: ReadOptions,
  format: LineFormat,
  isNew: (item: Item) => boolean,
): Line[] {
  const deepest = depth ?? (skeleton ? SKELETON_DEPTH : Infinity);
  const lines: Line[] = [];
  function list(items: Item[], level: number): void {
    const indent = compact ? '' : '  '.repeat(level - 1);
    let leaves = 0;
    for (const item of items) {
      const isLeaf = item.children.length === 0 && item.kind !== 'heading' && item.kind !== 'landmark';
      if (skeleton && isLeaf && ++leaves > SKELETON_LEAVES) continue;
      const isCut = level >= deepest && item.children.length > 0;
      lines.push(
        () =>
          `${indent}${isNew(item) ? '* ' : ''}${lineOf(item, format)}${isCut ? ` … ${flatten(item.children).length} inside` : ''}`,
      );
      if (!isCut) list(item.children, level + 1);
    }
    if (skeleton && leaves > SKELETON_LEAVES) lines.push(() => `${indent}… ${leaves - SKELETON_LEAVES} more`);
  }
  list(top, 1);
  return lines;
}

/** Tells the items that these changes added. It goes by element and name, since `keep` copies items. */
function newItemTest(changes: Change[]): (item: Item) => boolean {
  const added = Map.groupBy(
    changes.flatMap(({ kind, now }) => (kind === 'added' ? now.item : [])),
    ({ element }) => element,
  );
  // A row's line stands for the text of its cells.
  return ({ element, name, role }) =>
    !!added.get(element)?.some((one) => one.name === name) ||
    (role === 'row' && [...element.children].some((cell) => added.has(cell)));
}

const encoder = new TextEncoder();

/** One page of output. It has whole lines, so that no ref is cut in two. */
function paginate(lines: Line[], { offset, max_bytes, max_nodes = Infinity }: ReadOptions) {
  const printed: string[] = [];
  let bytes = 0;
  for (const line of lines.slice(offset, offset + max_nodes)) {
    const text = line();
    bytes += encoder.encode(text).length + 1;
    if (bytes <= max_bytes) printed.push(text);
    else if (printed.length === 0)
      printed.push(text.slice(0, encoder.encodeInto(text, new Uint8Array(max_bytes)).read));
    if (bytes >= max_bytes) break;
  }
  const next = offset + printed.length;
  return { text: printed.join('\n'), total_lines: lines.length, next_offset: next < lines.length ? next : null };
}

export const readText = (query: Query | null, reveal: boolean): string =>
  redactor(reveal)(renderedText(query ? findOne(query) : pageRoot()));

export function read(query: Query | null, options: ReadOptions): Reading {
  const root = query ? findOne(query) : pageRoot();
  const redact = redactor(options.reveal);
  const format = { redact, compact: options.compact, href: options.href };
  const tree = treeOf(root, options.include_hidden);
  const reading = (lines: Line[], offscreen = 0): Reading => ({
    url: redact.url(location.href),
    title: redact(document.title),
    ...paginate(lines, options),
    offscreen,
  });
  if (options.summary) return reading(summaryOf(tree, redact).map((line) => () => line));

  const earlier = lastSnapshots.get(root);
  const snapshot = snapshotOf(tree);
  if (options.diff && earlier) {
    const changes = compare(earlier, snapshot).filter(
      ({ now, was }) => options.text || (now ?? was).item.kind !== 'text',
    );
    const diff = reading(changes.map((change) => () => lineOfChange(change, format)));
    // Until its last line has been printed, `--offset` must find the same diff.
    if (diff.next_offset === null) lastSnapshots.set(root, snapshot);
    return { ...diff, diff: true };
  }
  lastSnapshots.set(root, snapshot);

  const isNew = newItemTest(options.marks && earlier ? compare(earlier, snapshot) : []);
  const hasRowLines = options.text && !options.skeleton && options.filter !== 'all';
  const wanted = keep(hasRowLines ? withRowLines(tree, root) : tree, filterFor(options, root));
  const isWhole = query || options.all || options.include_hidden || options.skeleton || options.diff;
  if (isWhole || options.filter === 'all') return reading(outline(wanted, options, format, isNew));
  let offscreen = 0;
  const inView = keep(wanted, ({ element }, children) => {
    const isSeen = children.length > 0 || isInViewport(element.getBoundingClientRect());
    if (!isSeen) offscreen++;
    return isSeen;
  });
  return reading(outline(inView, options, format, isNew), offscreen);
}
