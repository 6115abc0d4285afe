import { nameOf, roleOf } from './aria.ts';
import { shortened, squeezed } from './flat-tree.ts';
import { Refusal } from './refusal.ts';
import { redactor } from './secrets.ts';

interface Entry {
  ref: string;
  element: WeakRef<Element>;
  role: string;
  name: string;
  /** The text of the row that it was in. */
  row: string | undefined;
}

/** A page that is never left would keep an entry for each element that it ever showed. */
const SWEEP_EVERY = 10_000;

const byRef = new Map<string, Entry>();
const byElement = new WeakMap<Element, Entry>();

/** The engine carries it from one document to the next, so that no number is given twice in a tab. */
export const numbering = { next: 1 };

export const label = (role: string, name: string): string => (name ? `${role} ${JSON.stringify(name)}` : role);

/** A row has no name, and a list that recycles its rows changes only their text. */
const identity = (element: Element, role: string, name: string): string =>
  name || (['row', 'listitem', 'cell'].includes(role) ? squeezed(element.textContent).slice(0, 200) : '');

const ROW = 'tr, li, [role="row"], [role="listitem"]';
/** For the length of one call, in which the page cannot change. */
const rowTexts = new Map<Element, string>();

function rowTextOf(element: Element): string | undefined {
  const row = element.parentElement?.closest(ROW);
  if (!row) return undefined;
  if (rowTexts.size === 0) queueMicrotask(() => rowTexts.clear());
  if (!rowTexts.has(row)) rowTexts.set(row, squeezed(row.textContent).slice(0, 200));
  return rowTexts.get(row);
}

/** If the next row has a Delete too, then only its row tells what this one deletes. */
function isRecycled(element: Element, { role, name, row: text }: Entry): boolean {
  if (rowTextOf(element) === text) return false;
  const row = element.parentElement?.closest(ROW);
  return [row?.previousElementSibling, row?.nextElementSibling]
    .flatMap((neighbour) => [...(neighbour?.getElementsByTagName(element.tagName) ?? [])])
    .some((twin) => roleOf(twin) === role && nameOf(twin) === name);
}

/** An element keeps its ref for as long as it keeps its role and name: a recycled row of a list is another element. */
export function refOf(element: Element, role = roleOf(element), shownName = nameOf(element)): string {
  const name = identity(element, role, shownName);
  const known = byElement.get(element);
  if (known?.role === role && known.name === name && !isRecycled(element, known)) return known.ref;
  const entry = { ref: `e${numbering.next++}`, element: new WeakRef(element), role, name, row: rowTextOf(element) };
  if (numbering.next % SWEEP_EVERY === 0) for (const [ref, old] of byRef) if (!old.element.deref()) byRef.delete(ref);
  byRef.set(entry.ref, entry);
  byElement.set(element, entry);
  return entry.ref;
}

/** The ref that was last given out for it, if any was. */
export const lastRefOf = (element: Element): string | undefined => byElement.get(element)?.ref;

export const hasRef = (ref: string): boolean => byRef.has(ref);

export function elementOf(ref: string): Element {
  const entry = byRef.get(ref.replace(/^@/, ''));
  if (!entry) throw new Refusal('stale_ref', `${ref} is not a ref of the page that the tab now shows.`);
  const element = entry.element.deref();
  const told = (role: string, name: string): string => label(role, shortened(redactor()(name)));
  const was = (): string => `${ref} was ${told(entry.role, entry.name)}`;
  if (!element?.isConnected) throw new Refusal('stale_ref', `${was()}, which has been removed.`);
  if (isRecycled(element, entry))
    throw new Refusal('stale_ref', `${was()}, in a row whose text has changed. It is now ${refOf(element)}.`);
  const [role, name] = [roleOf(element), nameOf(element)];
  if (role === entry.role && identity(element, role, name) === entry.name) return element;
  throw new Refusal('stale_ref', `${was()}, and is now ${told(role, name)} (${refOf(element, role, name)}).`);
}
