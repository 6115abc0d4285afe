import type { TableData } from '../../../../contract/page/table.ts';
import { allRoots, ancestors, isWithin } from '../../dom/flat-tree.ts';
import { collapseSpaces, truncate } from '../../dom/text.ts';
import { isRendered, isVisible } from '../../dom/visibility.ts';
import { accessibleName, roleOf, statesOf, TOGGLES, valueOf } from '../aria.ts';
import { PageToolError } from '../error.ts';
import { findOne, type Query } from '../find.ts';
import { refOf } from '../refs.ts';
import { renderedLine } from '../rendered-text.ts';
import { redactor, type Redactor } from '../secrets.ts';
import { gridOf, isTable, MAX_COLUMNS, TABLES, type Row } from './grid.ts';

const CELL_CHARS = 2000;
const MAX_LISTED = 10;

const isShownTable = (element: Element): boolean => TABLES.has(roleOf(element)) && isRendered(element);

/** The table that a query means: the element, the only table in it, or the one around it. With no query, the page's. */
function tableFor(query: Query | null, redact: Redactor): Element {
  const scope = query ? findOne(query) : document.documentElement;
  if (isTable(scope)) return scope;
  const inside = allRoots()
    .flatMap((root) => [...root.querySelectorAll('table,[role]')])
    .filter((element) => isShownTable(element) && isWithin(element, scope));
  const isInCell = (table: Element): boolean => inside.some((other) => other !== table && isWithin(table, other));
  const outermost = inside.filter((table) => !isInCell(table));
  if (outermost.length > 1) {
    const titleOf = (table: Element): string => truncate(redact(accessibleName(table) || renderedLine(table)));
    const listed = outermost.slice(0, MAX_LISTED).map((table) => `${refOf(table)} ${JSON.stringify(titleOf(table))}`);
    const more = outermost.length > MAX_LISTED ? ', …' : '';
    throw new PageToolError('ambiguous_element', `There are ${outermost.length} tables: ${listed.join(', ')}${more}.`);
  }
  const table = outermost[0] ?? ancestors(scope).find(isShownTable);
  if (!table) throw new PageToolError('element_not_found', 'No table or ARIA grid is shown there.');
  return table;
}

/** What a field, a checkbox or a picture in a cell says. The last counts only in a cell with no text. */
function wordsOf(element: Element, hasText: boolean, redact: Redactor): string {
  const role = roleOf(element);
  if (TOGGLES.has(role)) return statesOf(element, role).includes('checked') ? '[x]' : '[ ]';
  const value = element.matches('input,textarea,select') ? valueOf(element, role) : undefined;
  return value === undefined ? (hasText ? '' : accessibleName(element, role)) : redact.value(element, value);
}

function textOf(cell: Element, redact: Redactor): string {
  const text = renderedLine(cell);
  const others = [...cell.querySelectorAll('input,textarea,select,img,[role=img],[aria-checked]')].filter(isVisible);
  const words = collapseSpaces([text, ...others.map((other) => wordsOf(other, text !== '', redact))].join(' '));
  return redact(words || (cell.ariaLabel ?? ''));
}

function isHeaderCell(cell: Element): boolean {
  return roleOf(cell) === 'columnheader' && !cell.matches('[scope^=row]');
}

/** How many rows at the top name the columns: those of `<thead>`, or else those with nothing but header cells. */
function headerRowCount(rows: Row[]): number {
  const isInHead = ({ parts }: Row): boolean => parts[0].parentElement?.localName === 'thead';
  const hasOnlyHeaders = ({ slots }: Row, index: number): boolean =>
    slots.some((cell) => cell && isHeaderCell(cell)) &&
    slots.every(
      (cell) =>
        !cell ||
        isHeaderCell(cell) ||
        (index === 0 && renderedLine(cell) === '') ||
        rows[index - 1]?.slots.includes(cell),
    ) &&
    // Below the first, a row that is one wide header is the title of a section.
    (index === 0 || new Set(slots).size > 1);
  const isHeader = rows.some(isInHead) ? isInHead : hasOnlyHeaders;
  const count = rows.findIndex((row, index) => !isHeader(row, index));
  return count < 0 ? rows.length : count;
}

/** Makes each name unique, so that it can be a key. */
function uniqueNames(names: string[]): string[] {
  const taken = new Set(['__proto__']);
  return names.map((given, index) => {
    const base = given || `column ${index + 1}`;
    let name = base;
    for (let copy = 2; taken.has(name); copy++) name = `${base} (${copy})`;
    taken.add(name);
    return name;
  });
}

interface TableOptions {
  reveal: boolean;
  offset: number;
  max_bytes: number;
}

/** A table's rows as objects, from row `offset` on and within `max_bytes`. */
export function readTable(query: Query | null, { reveal, offset, max_bytes }: TableOptions): TableData {
  const redact = redactor(reveal);
  const table = tableFor(query, redact);
  const { rows, isTooWide } = gridOf(table);
  const notes = new Set(isTooWide ? [`Columns after the first ${MAX_COLUMNS} are left out.`] : []);
  const cellText = (cell: Element | undefined): string => {
    const text = cell ? textOf(cell, redact) : '';
    if (text.length > CELL_CHARS) notes.add(`Cells are cut at ${CELL_CHARS} characters.`);
    return truncate(text, CELL_CHARS);
  };
  const count = headerRowCount(rows);
  const [head, body] = [rows.slice(0, count), rows.slice(count)];
  const nameOf = (column: number): string =>
    [...new Set(head.map(({ slots }) => slots[column]))].map(cellText).filter(Boolean).join(' / ');
  const headers = uniqueNames(rows[0]?.slots.map((_, column) => nameOf(column)) ?? []);

  const shown: TableData['rows'] = [];
  let bytes = 0;
  for (const { slots } of body.slice(offset)) {
    const row = Object.fromEntries(headers.map((header, column) => [header, cellText(slots[column])]));
    bytes += new TextEncoder().encode(JSON.stringify(row)).length;
    if (bytes > max_bytes && shown.length > 0) break;
    shown.push(row);
  }
  const declared = Number(table.ariaRowCount ?? 0);
  if (declared < 0 || declared > rows.length)
    notes.add(
      `The page has drawn only ${rows.length} of ${declared < 0 ? 'its' : declared} rows. Scroll for the others.`,
    );
  const next = offset + shown.length;
  return {
    name: redact(accessibleName(table)),
    headers,
    rows: shown,
    total_rows: body.length,
    next_offset: next < body.length ? next : null,
    notes: [...notes],
  };
}
