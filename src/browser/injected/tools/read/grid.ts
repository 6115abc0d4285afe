import { children, parentOf } from '../../dom/flat-tree.ts';
import { isRendered } from '../../dom/visibility.ts';
import { roleOf } from '../aria.ts';

export const TABLES = new Set(['table', 'grid', 'treegrid']);
export const CELLS = new Set(['cell', 'gridcell', 'columnheader', 'rowheader']);
export const MAX_COLUMNS = 200;

export interface Row {
  /** Its element and, if it is drawn in parts, the others. */
  parts: [Element, ...Element[]];
  /** The cell in each column. One that spans several columns or rows is in each of them. */
  slots: (Element | undefined)[];
}

export const isTable = (element: Element): boolean => element.localName === 'table' || TABLES.has(roleOf(element));
const isRow = (element: Element): boolean => element.localName === 'tr' || roleOf(element) === 'row';
const isCell = (element: Element): boolean => element.matches('td,th') || CELLS.has(roleOf(element));

/** The outermost descendants that are shown and wanted, without those of a nested table. */
function partsOf(element: Element, isWanted: (part: Element) => boolean): Element[] {
  return children(element).flatMap((child) => {
    // A cell that is hidden only from screen readers still takes up its column.
    if (!isRendered(child) || (child.ariaHidden === 'true' && !child.matches('td,th'))) return [];
    // An ARIA grid may draw its header and its body as tables of their own, but never inside a row.
    return isWanted(child) ? [child] : isTable(child) && isRow(element) ? [] : partsOf(child, isWanted);
  });
}

const numberIn = (element: Element, attribute: string): number =>
  Number.parseInt(element.getAttribute(attribute) ?? '');

/** How many columns or rows a cell covers. With 0, it goes to the end of its group of rows. */
export function spanOf(cell: Element, way: 'col' | 'row'): number {
  const given = [`${way}span`, `aria-${way}span`].map((name) => numberIn(cell, name)).find((span) => span >= 0) ?? 1;
  return given === 0 ? (way === 'row' ? Infinity : 1) : given;
}

/** A table's rows, each as its elements. A grid with pinned columns draws one row in parts, with one `aria-rowindex`. */
function rowsOf(table: Element): Element[][] {
  const rows = partsOf(table, isRow);
  const indexOf = (row: Element): number => numberIn(row, 'aria-rowindex');
  // Some grids number their header and their body apart, so rows that share an index are one only if their columns are numbered.
  const isNumbered = rows.every((row) => indexOf(row) > 0) && !!table.querySelector('[aria-colindex]');
  if (!isNumbered) return rows.map((row) => [row]);
  return [
    ...Map.groupBy(
      rows.toSorted((one, other) => indexOf(one) - indexOf(other)),
      indexOf,
    ).values(),
  ];
}

/** Lays a table or an ARIA grid out as the eye sees it: in rows and columns, with spans resolved. */
export function gridOf(table: Element): { rows: Row[]; isTooWide: boolean } {
  const rows = rowsOf(table).map((parts): Row => ({ parts: parts as Row['parts'], slots: [] }));
  let isTooWide = false;
  for (const [top, { parts, slots }] of rows.entries()) {
    const [element] = parts;
    let column = 0;
    for (const cell of parts.flatMap((part) => partsOf(part, isCell))) {
      const given = numberIn(cell, 'aria-colindex');
      if (given > 0) column = given - 1;
      while (slots[column]) column++;
      const end = column + spanOf(cell, 'col');
      isTooWide ||= column >= MAX_COLUMNS;
      for (const below of rows.slice(top, top + spanOf(cell, 'row'))) {
        if (element.localName === 'tr' && parentOf(below.parts[0]) !== parentOf(element)) break;
        for (let at = column; at < Math.min(end, MAX_COLUMNS); at++) below.slots[at] ??= cell;
      }
      column = end;
    }
  }
  return { rows: withoutUnusedColumns(rows), isTooWide };
}

/** Gives each row the same columns: those in which some cell starts. Others come from spans that are too wide. */
function withoutUnusedColumns(rows: Row[]): Row[] {
  const used = new Set<number>();
  for (const { slots } of rows) slots.forEach((cell, at) => cell !== slots[at - 1] && used.add(at));
  const columns = [...used].toSorted((one, other) => one - other);
  return rows
    .filter(({ slots }) => slots.length > 0)
    .map(({ parts, slots }) => ({ parts, slots: columns.map((at) => slots[at]) }));
}
