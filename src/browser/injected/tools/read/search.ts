import type { Found, Match, Wanted } from '../../../../contract/page/read-views.ts';
import { literally } from '../../../../contract/pattern.ts';
import { CONTROLS, FIELDS, nameOf, roleOf, TOGGLES } from '../aria.ts';
import { blocksOf, lineOfText, type Block } from '../blocks.ts';
import { shortened, closest, isWithin, pageRoot, squeezed } from '../flat-tree.ts';
import { refOf } from '../refs.ts';
import { redactor } from '../secrets.ts';
import { flatten, NAME_CHARS, treeOf } from './tree.ts';

const CONTEXT_CHARS = 50;

const patternOf = (text: string, flags: string): RegExp =>
  new RegExp(literally(squeezed(text)).replaceAll(' ', String.raw`\s+`), flags);

/** The smallest element that holds this stretch of a block, or the control that it is the text of. */
function holderOf({ pieces }: Block, start: number, end: number): Element {
  function at(index: number): Element {
    let [low, high] = [0, pieces.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (pieces[middle]!.start <= index) low = middle;
      else high = middle - 1;
    }
    return pieces[low]!.element;
  }
  const last = at(end - 1);
  const smallest = closest(at(start), (element) => element.localName !== 'slot' && isWithin(last, element))!;
  return closest(smallest, (element) => CONTROLS.has(roleOf(element))) ?? smallest;
}

export function search(term: string, limit: number, caseSensitive: boolean, reveal: boolean) {
  const hide = redactor(reveal);
  const pattern = patternOf(term, caseSensitive ? 'g' : 'gi');
  const matches: Match[] = [];
  let total = 0;
  for (const block of blocksOf(pageRoot())) {
    // In what may be printed, so that a search cannot spell out a secret.
    const text = hide(block.text);
    for (const { 0: hit, index } of text.matchAll(pattern)) {
      if (++total > limit) continue;
      const [from, to] = [Math.max(0, index - CONTEXT_CHARS), index + hit.length + CONTEXT_CHARS];
      const element =
        text === block.text ? holderOf(block, index, index + hit.length) : holderOf(block, 0, block.text.length);
      const context = `${from > 0 ? '…' : ''}${squeezed(text.slice(from, to)).toWellFormed()}${to < text.length ? '…' : ''}`;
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
  return [...new Set(holders)].map((element) => ({ element, text: lineOfText(element) }));
}

function candidatesFor({ by, role, text = '' }: Wanted): Candidate[] {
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
      text: name || (text && by === 'role' ? squeezed(element.textContent) : ''),
    }))
    .filter((candidate) => pattern.test(candidate.text));
}

/** Unless all are wanted, an element whose whole text is the one asked for beats those that only contain it. */
export function locate(wanted: Wanted, limit: number, reveal: boolean): { matches: Found[]; total: number } {
  const hide = redactor(reveal);
  const text = squeezed(wanted.text ?? '');
  const candidates = candidatesFor(wanted);
  const whole = candidates.filter((one) =>
    wanted.exact ? one.text === text : one.text.toLowerCase() === text.toLowerCase(),
  );
  const isStrict = text && (wanted.exact || (whole.length > 0 && !wanted.all));
  const elements = [...new Set((isStrict ? whole : candidates).map(({ element }) => element))];
  const matches = elements.slice(0, limit).map((element) => {
    const name = nameOf(element) || candidates.find((one) => one.element === element)!.text;
    return { ref: refOf(element), role: roleOf(element), name: shortened(hide(name), NAME_CHARS) };
  });
  return { matches, total: elements.length };
}
