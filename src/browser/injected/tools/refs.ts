import { collapseSpaces, truncate } from '../dom/text.ts';
import { accessibleName, roleOf } from './aria.ts';
import { PageToolError } from './error.ts';
import { redactor } from './secrets.ts';

interface Entry {
  ref: string;
  element: WeakRef<Element>;
  role: string;
  name: string;
  /** The text of the element's row when the ref was assigned. */
  row: string | undefined;
}

/** How often entries of collected elements are dropped, so that a long-lived page does not leak them. */
const SWEEP_EVERY = 10_000;

const byRef = new Map<string, Entry>();
const byElement = new WeakMap<Element, Entry>();

/** The next ref number. The engine carries it across documents, so that a tab never reuses a number. */
export const refCounter = { next: 1 };

export const label = (role: string, name: string): string => (name ? `${role} ${JSON.stringify(name)}` : role);

/** What identifies an element: its name or, for a row, its text, which is all that changes when a row is recycled. */
const identity = (element: Element, role: string, name: string): string =>
  name || (['row', 'listitem', 'cell'].includes(role) ? collapseSpaces(element.textContent).slice(0, 200) : '');

export const ROW = 'tr, li, [role="row"], [role="listitem"]';
/** A cache that lasts for one call, during which the page cannot change. */
const rowTexts = new Map<Element, string>();

function rowTextOf(element: Element): string | undefined {
  const row = element.parentElement?.closest(ROW);
  if (!row) return undefined;
  if (rowTexts.size === 0) queueMicrotask(() => rowTexts.clear());
  if (!rowTexts.has(row)) rowTexts.set(row, collapseSpaces(row.textContent).slice(0, 200));
  return rowTexts.get(row);
}

/** Whether a control now belongs to another row. If every row has a Delete, only the row's text tells them apart. */
function isRecycled(element: Element, { role, name, row: text }: Entry): boolean {
  if (rowTextOf(element) === text) return false;
  const row = element.parentElement?.closest(ROW);
  return [row?.previousElementSibling, row?.nextElementSibling]
    .flatMap((neighbour) => [...(neighbour?.getElementsByTagName(element.tagName) ?? [])])
    .some((twin) => roleOf(twin) === role && accessibleName(twin) === name);
}

/** An element's ref, which lasts while it keeps its role and name. A recycled list row gets a new ref. */
export function refOf(element: Element, role = roleOf(element), shownName = accessibleName(element)): string {
  const name = identity(element, role, shownName);
  const known = byElement.get(element);
  if (known?.role === role && known.name === name && !isRecycled(element, known)) return known.ref;
  const entry = { ref: `e${refCounter.next++}`, element: new WeakRef(element), role, name, row: rowTextOf(element) };
  if (refCounter.next % SWEEP_EVERY === 0) for (const [ref, old] of byRef) if (!old.element.deref()) byRef.delete(ref);
  byRef.set(entry.ref, entry);
  byElement.set(element, entry);
  return entry.ref;
}

/** The ref that was last assigned to an element, if any. */
export const lastRefOf = (element: Element): string | undefined => byElement.get(element)?.ref;

/** The control that the page has drawn in place of a removed one: the only one with its role, name and row. */
export function replacementOf(ref: string): Element | undefined {
  const entry = byRef.get(ref);
  if (!entry || entry.element.deref()?.isConnected || !(entry.name || entry.row)) return undefined;
  const alike = [...document.querySelectorAll('input,[role]')].filter(
    (other) => roleOf(other) === entry.role && accessibleName(other) === entry.name && rowTextOf(other) === entry.row,
  );
  return alike.length === 1 ? alike[0] : undefined;
}

export const hasRef = (ref: string): boolean => byRef.has(ref);

export function elementOf(ref: string): Element {
  const entry = byRef.get(ref.replace(/^@/, ''));
  if (!entry) throw new PageToolError('stale_ref', `${ref} is not a ref of the page that the tab now shows.`);
  const element = entry.element.deref();
  const described = (role: string, name: string): string => label(role, truncate(redactor()(name)));
  const was = (): string => `${ref} was ${described(entry.role, entry.name)}`;
  if (!element?.isConnected) throw new PageToolError('stale_ref', `${was()}, which has been removed.`);
  if (isRecycled(element, entry))
    throw new PageToolError('stale_ref', `${was()}, in a row whose text has changed. It is now ${refOf(element)}.`);
  const [role, name] = [roleOf(element), accessibleName(element)];
  if (role === entry.role && identity(element, role, name) === entry.name) return element;
  throw new PageToolError(
    'stale_ref',
    `${was()}, and is now ${described(role, name)} (${refOf(element, role, name)}).`,
  );
}
