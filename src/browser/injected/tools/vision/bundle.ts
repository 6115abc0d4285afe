import type { Box } from '../../../../contract/page/read-views.ts';
import type { BundledRef } from '../../../../contract/page/vision.ts';
import { pageRoot } from '../../dom/flat-tree.ts';
import { truncate } from '../../dom/text.ts';
import { isInViewport } from '../../dom/visibility.ts';
import { refOfItem } from '../read/lines.ts';
import { NAME_CHARS, treeOf, type Item } from '../read/tree.ts';
import { renderedText } from '../rendered-text.ts';
import { redactor } from '../secrets.ts';

export const roundedBox = ({ x, y, width, height }: Box): Box => ({
  x: Math.round(x),
  y: Math.round(y),
  width: Math.round(width),
  height: Math.round(height),
});

/** The items that have refs, in document order. */
const withDepths = (items: Item[], depth = 0): { item: Item; depth: number; box: DOMRect }[] =>
  items.flatMap((item) =>
    item.kind === 'text' || item.kind === 'structure'
      ? withDepths(item.children, depth)
      : [{ item, depth, box: item.element.getBoundingClientRect() }, ...withDepths(item.children, depth + 1)],
  );

/** The page's part of an observation bundle. If there are too many elements, those in view are kept. */
export function observeBundle(maxNodes: number, maxTextChars: number, withBoxes: boolean, reveal: boolean) {
  const redact = redactor(reveal);
  const all = withDepths(treeOf(pageRoot()));
  const kept = new Set([...new Set([...all.filter(({ box }) => isInViewport(box)), ...all])].slice(0, maxNodes));
  const refs = all
    .filter((entry) => kept.has(entry))
    .map(({ item, depth, box }): BundledRef => ({
      ref: refOfItem(item),
      role: item.role,
      name: truncate(redact(item.name), NAME_CHARS),
      depth,
      ...(withBoxes && { box: roundedBox(box) }),
    }));
  return {
    url: redact.url(location.href),
    title: redact(document.title),
    viewport: { width: innerWidth, height: innerHeight },
    dpr: devicePixelRatio,
    refs,
    textSummary: redact(renderedText(pageRoot())).slice(0, maxTextChars).toWellFormed(),
  };
}
