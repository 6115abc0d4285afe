import { childNodes, parentOf } from '../../dom/flat-tree.ts';
import { collapseSpaces } from '../../dom/text.ts';
import { flowsInline, isVisible } from '../../dom/visibility.ts';
import { closest, contains, nodesAfter } from '../query.ts';
import { innerControl, isControl, isHiddenOrClipped, PAGE_CHROME } from './heuristics.ts';

/** One unit of the page in reading order: the text of a block, or a control. */
export interface Segment {
  element: HTMLElement;
  /** Null for a control. */
  text: string | null;
}

/** Elements that are not part of the conversation. Standard HTML collapses thinking in a `details`. */
const SKIPPED = `${PAGE_CHROME}, details, textarea, :read-write, svg`;
const MAX_LABEL_CHARS = 40;

export const PROSE_BLOCK = 'p, li, pre, table, blockquote, dl, h1, h2, h3';

export const isSkipped = (element: Element): boolean => element.matches(SKIPPED) || isHiddenOrClipped(element);

export const hasText = (segment: Segment): segment is Segment & { text: string } => segment.text !== null;

export const hasSameMarkup = (one: Element, other: Element): boolean =>
  one.localName === other.localName &&
  one.className === other.className &&
  (!!one.className || one.matches(PROSE_BLOCK));

/** Whether a segment is prose, not a label such as "Worked for 2s". `paragraph` is a sample of the site's prose. */
export function isProse({ element, text }: Segment, paragraph?: Element): boolean {
  if (text === null) return false;
  const words = collapseSpaces(text);
  // A small heading names the speaker: "ChatGPT said:".
  const isSentence =
    words.length > MAX_LABEL_CHARS || (!element.matches('h4, h5, h6') && /[^.][.!?:。！？：]$/.test(words));
  return isSentence || !!closest(element, PROSE_BLOCK) || (!!paragraph && hasSameMarkup(element, paragraph));
}

export function blockOf(inner: HTMLElement): HTMLElement {
  let block = inner;
  while (parentOf(block) && flowsInline(getComputedStyle(block).display)) block = parentOf(block)!;
  return block;
}

/** The visible segments after `start`, up to the first of `ends`. */
export function segmentsAfter(start: Element, ends: (Element | undefined)[]): Segment[] {
  const segments: Segment[] = [];
  const write = (holder: HTMLElement, text: string): void => {
    const last = segments.at(-1);
    if (!text.trim() && !(last && contains(last.element, holder))) return;
    const element = blockOf(holder);
    if (last?.element === element && last.text !== null) last.text += text;
    else if (text.trim()) segments.push({ element, text });
  };
  /** False once an end has been reached. */
  const read = (node: Node): boolean => {
    if (ends.includes(node as Element)) return false;
    if (node instanceof Text) write(parentOf(node)!, node.data);
    else if (node instanceof HTMLBRElement) write(parentOf(node)!, '\n');
    else if (node instanceof HTMLElement && isControl(node)) {
      if (isVisible(node) && node.ariaHidden !== 'true') segments.push({ element: innerControl(node), text: null });
    } else if (node instanceof HTMLElement && !isSkipped(node)) return childNodes(node).every(read);
    return true;
  };
  nodesAfter(start).every(read);
  return segments;
}

/** Whether an attribute comes from a template. Ids and counters differ between instances, so they do not count. */
const isStatic = ({ name, value }: Attr): boolean =>
  name === 'class' || (name.startsWith('data-') && /^\D{0,12}$/.test(value));

/** A signature of an element and its ancestors, equal for elements that the same template rendered. */
export function templateSignature(element: Element, top: Element = document.body): string {
  const steps: string[] = [];
  for (let step: Element | null = element; step && step !== top; step = parentOf(step))
    steps.push(step.localName, ...[...step.attributes].filter(isStatic).map(({ name, value }) => `${name}=${value}`));
  return steps.join(' ');
}
