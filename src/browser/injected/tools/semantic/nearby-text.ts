import { parentOf } from '../../dom/flat-tree.ts';
import { truncate } from '../../dom/text.ts';
import type { Item } from '../read/tree.ts';

const TEXT_CHARS = 240;
/** An element with more text than this is a section of the page, and no longer a row or a card. */
const CARD_CHARS = 1500;

/** The items that an element holds, as a range of indexes. */
interface Span {
  first: number;
  last: number;
  chars: number;
  /** It holds more than controls. */
  hasProse: boolean;
}

/** The span of each element up to the size of a card. That of a larger one is incomplete. */
function spansOf(items: Item[]): Map<Element, Span> {
  const spans = new Map<Element, Span>();
  for (const [index, { element, name, kind }] of items.entries()) {
    for (let up: Element | null = element; up; up = parentOf(up)) {
      let span = spans.get(up);
      if (!span) spans.set(up, (span = { first: index, last: index, chars: 0, hasProse: false }));
      if (span.chars > CARD_CHARS) break;
      span.last = index;
      span.chars += name.length;
      span.hasProse ||= kind !== 'control';
    }
  }
  return spans;
}

/** For each control, the indexes of the nearest ones before and after it that have its role and name, and lead elsewhere. */
function twinsOf(items: Item[]): { before: number[]; after: number[] } {
  const [before, after]: [number[], number[]] = [[], []];
  const lastSeen = new Map<string, number>();
  for (const [index, { kind, role, name, element }] of items.entries()) {
    if (kind !== 'control') continue;
    const key = `${role} ${name}`;
    const earlier = lastSeen.get(key);
    const href = element.getAttribute('href') ?? '';
    const isSameLink = href.length > 1 && items[earlier ?? -1]?.element.getAttribute('href') === href;
    if (earlier !== undefined && !isSameLink) [before[index], after[earlier]] = [earlier, index];
    lastSeen.set(key, index);
  }
  return { before, after };
}

/**
 * Makes a function that gives the text around the item at an index. A control with twins gets the largest block that
 * holds none of them, since that row or card is what tells it apart. Any other gets the smallest block with some prose.
 */
export function nearbyTextIn(items: Item[]): (index: number) => string {
  const spans = spansOf(items);
  const { before, after } = twinsOf(items);
  return (index) => {
    const hasTwin = index in before || index in after;
    let block: Pick<Span, 'first' | 'last'> = { first: index, last: index };
    for (let up: Element | null = items[index]!.element; up; up = parentOf(up)) {
      const span = spans.get(up);
      if (!span || span.chars > (hasTwin ? CARD_CHARS : TEXT_CHARS)) break;
      if (span.first <= (before[index] ?? -1) || span.last >= (after[index] ?? Infinity)) break;
      block = span;
      if (span.hasProse && !hasTwin) break;
    }
    if (block.first === block.last) return items[index - 1]?.kind === 'text' ? lastWords(items[index - 1]!.name) : '';
    // The other links of a menu say nothing of one that has a name of its own.
    const needsNeighbours = hasTwin || !/\p{L}{3}/u.test(items[index]!.name);
    let text = '';
    for (let at = block.first; at <= block.last && text.length < TEXT_CHARS; at++)
      if (at !== index && items[at]!.name && (needsNeighbours || items[at]!.kind !== 'control'))
        text += `${items[at]!.name} `;
    return truncate(text.trimEnd(), TEXT_CHARS);
  };
}

/** The end of a text. The ellipsis marks the cut, so that a value which it divides is still hidden. */
const lastWords = (text: string): string =>
  text.length > TEXT_CHARS / 3 ? `…${text.slice(-TEXT_CHARS / 3).toWellFormed()}` : text;
