import type { LocatedElement, Match, LocateQuery } from '../../../../contract/page/read-views.ts';
import { literally } from '../../../../../machines/pattern.ts';
import { findAncestor, isWithin, pageRoot } from '../../dom/flat-tree.ts';
import { collapseSpaces, truncate } from '../../dom/text.ts';
import { accessibleName, CONTROLS, FIELDS, roleOf, TOGGLES } from '../aria.ts';
import { refOf } from '../refs.ts';
import { blocksOf, renderedLine, type Block } from '../rendered-text.ts';
import { redactor } from '../secrets.ts';
import { flatten, NAME_CHARS, treeOf } from './tree.ts';

const CONTEXT_CHARS = 50;

const patternOf = (text: string, flags: string): RegExp =>
  new RegExp(literally(collapseSpaces(text)).replaceAll(' ', String.raw`\s+`), flags);

/** The smallest element that holds this range of a block's text, or the control that contains that element. */
function holderOf({ runs }: Block, start: number, end: number): Element {
  function at(index: number): Element {
    let [low, high] = [0, runs.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (runs[middle]!.start <= index) low = middle;
      else high = middle - 1;
    }
    return runs[low]!.element;
  }
  const last = at(end - 1);
  const smallest = findAncestor(at(start), (element) => element.localName !== 'slot' && isWithin(last, element))!;
  return findAncestor(smallest, (element) => CONTROLS.has(roleOf(element))) ?? smallest;
}

export function search(term: string, limit: number, caseSensitive: boolean, reveal: boolean) {
  const redact = redactor(reveal);
  const pattern = patternOf(term, caseSensitive ? 'g' : 'gi');
  const matches: Match[] = [];
  let total = 0;
  for (const block of blocksOf(pageRoot())) {
    // Search the redacted text, so that repeated searches cannot spell out a secret.
    const text = redact(block.text);
    for (const { 0: hit, index } of text.matchAll(pattern)) {
      if (++total > limit) continue;
      const [from, to] = [Math.max(0, index - CONTEXT_CHARS), index + hit.length + CONTEXT_CHARS];
      const element =
        text === block.text ? holderOf(block, index, index + hit.length) : holderOf(block, 0, block.text.length);
      const context = `${from > 0 ? '…' : ''}${collapseSpaces(text.slice(from, to)).toWellFormed()}${to < text.length ? '…' : ''}`;
      matches.push({ ref: refOf(element), role: roleOf(element), context });
    }
  }
  return { matches, total };
}

interface Candidate {
  element: Element;
  text: string;
}

function withText(term: string): Candidate[] {
  const pattern = patternOf(term, 'gi');
  const holders = blocksOf(pageRoot()).flatMap((block) =>
    [...block.text.matchAll(pattern)].map(({ 0: hit, index }) => holderOf(block, index, index + hit.length)),
  );
  return [...new Set(holders)].map((element) => ({ element, text: renderedLine(element) }));
}

function candidatesFor({ by, role, text = '' }: LocateQuery): Candidate[] {
  const written = by === 'text' ? withText(text) : [];
  if (written.length > 0) return written;
  const fits = (found: string): boolean =>
    by === 'role' ? found === role : by === 'label' ? FIELDS.has(found) || TOGGLES.has(found) : CONTROLS.has(found);
  const pattern = patternOf(text, 'i');
  return flatten(treeOf(pageRoot()))
    .filter(
      (item) => item.kind !== 'text' && (fits(item.role) || (by === 'label' && item.element.localName === 'input')),
    )
    .map(({ element, name }) => ({
      element,
      text: name || (text && by === 'role' ? collapseSpaces(element.textContent) : ''),
    }))
    .filter((candidate) => pattern.test(candidate.text));
}

/** Finds elements by role, text or label. Unless all are wanted, exact matches beat partial ones. */
export function locate(
  wanted: LocateQuery,
  limit: number,
  reveal: boolean,
): { matches: LocatedElement[]; total: number } {
  const redact = redactor(reveal);
  const text = collapseSpaces(wanted.text ?? '');
  const candidates = candidatesFor(wanted);
  const whole = candidates.filter((one) =>
    wanted.exact ? one.text === text : one.text.toLowerCase() === text.toLowerCase(),
  );
  const isStrict = text && (wanted.exact || (whole.length > 0 && !wanted.all));
  const elements = [...new Set((isStrict ? whole : candidates).map(({ element }) => element))];
  const matches = elements.slice(0, limit).map((element) => {
    const name = accessibleName(element) || candidates.find((one) => one.element === element)!.text;
    return { ref: refOf(element), role: roleOf(element), name: truncate(redact(name), NAME_CHARS) };
  });
  return { matches, total: elements.length };
}
