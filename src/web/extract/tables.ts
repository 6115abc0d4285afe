import type { Table } from './content.ts';
import { contains, element, isHeading, lineOf, type Node } from './tree.ts';

/** How many times larger than its cells a table's grid may be. Spans and ragged rows can make it enormous. */
const MAX_GROWTH = 20;
/** A cell of more characters than this holds an article or a post, not a value. */
const MAX_CELL_SIZE = 1500;

/** A table's rows that have cells. A header row is one in `thead`, or one of `th` cells alone. */
export function rowsOf(table: Node): { cells: Node[]; isHeader: boolean }[] {
  return table.children.flatMap((group) =>
    (group.tag === 'tr' ? [group] : group.children).flatMap((row) => {
      const cells = row.tag === 'tr' ? row.children.filter(({ tag }) => tag === 'td' || tag === 'th') : [];
      const isHeader =
        cells.some(({ tag }) => tag === 'th') && cells.every(({ tag, size }) => tag === 'th' || size === 0);
      return cells.length > 0 ? [{ cells, isHeader: isHeader || group.tag === 'thead' }] : [];
    }),
  );
}

/** The cell at each place of the grid, or undefined if the grid would be far larger than the table. */
function gridOf(rows: Node[][]): (Node | undefined)[][] | undefined {
  let room = MAX_GROWTH * rows.reduce((count, cells) => count + cells.length, 0) + 1000;
  const places = room;
  const grid = rows.map((): (Node | undefined)[] => []);
  for (const [top, cells] of rows.entries()) {
    let left = 0;
    for (const cell of cells) {
      while (grid[top]![left]) left++;
      const width = Math.max(1, Number.parseInt(cell.attributes.colspan ?? '') || 1);
      const rowspan = Number.parseInt(cell.attributes.rowspan ?? '');
      const bottom = rowspan === 0 ? rows.length : Math.min(rows.length, top + Math.max(1, rowspan || 1));
      room -= width * (bottom - top);
      if (room < 0 || (left + width) * rows.length > places) return undefined;
      for (let row = top; row < bottom; row++) for (let at = 0; at < width; at++) grid[row]![left + at] = cell;
      left += width;
    }
  }
  return grid;
}

/** Whether a table holds data. Other tables lay out a page, and their cells are read as blocks. */
export function isDataTable(table: Node): boolean {
  const rows = rowsOf(table);
  if (/presentation|none/.test(table.attributes.role ?? '') || table.size === 0) return false;
  if (rows.length < 2 || rows.every(({ cells }) => cells.length < 2)) return false;
  if (contains(table, ({ tag }) => tag === 'table' || tag === 'pre')) return false;
  const isLayout = contains(table, (node) => isHeading(node) || (node.tag === 'td' && node.size > MAX_CELL_SIZE));
  return (rows[0]!.isHeader || !isLayout) && gridOf(rows.map(({ cells }) => cells)) !== undefined;
}

export interface Grid {
  caption: Node | undefined;
  /** For each column, the header cells above it. */
  headers: Node[][];
  rows: Node[][];
}

/** A data table as a full rectangle, in which a cell stands at each place that it spans. */
export function rectangleOf(table: Node): Grid {
  const rows = rowsOf(table);
  const grid = gridOf(rows.map(({ cells }) => cells)) ?? [];
  const headerCount = Math.max(
    0,
    rows.findIndex(({ isHeader }) => !isHeader),
  );
  // A column in which no cell begins exists only because a span is too wide.
  const starts = new Set(grid.flatMap((row) => row.flatMap((cell, at) => (cell && cell !== row[at - 1] ? at : []))));
  const columns = [...starts].toSorted((one, other) => one - other);
  return {
    caption: table.children.find(({ tag }) => tag === 'caption'),
    headers: columns.map((at) => [
      ...new Set(grid.slice(0, headerCount).flatMap((row) => (row[at]?.size ? row[at] : []))),
    ]),
    rows: grid.slice(headerCount).map((row) => columns.map((at) => row[at] ?? element('td'))),
  };
}

export function recordsOf(table: Node): Table {
  const { caption, headers, rows } = rectangleOf(table);
  const names = new Set<string>();
  for (const [at, cells] of headers.entries()) {
    let name = cells.map(lineOf).join(' / ') || `Column ${at + 1}`;
    while (names.has(name)) name += ` (${at + 1})`;
    names.add(name);
  }
  const columns = [...names];
  return {
    caption: caption ? lineOf(caption) : null,
    columns,
    rows: rows.map((cells) => Object.fromEntries(cells.map((cell, at) => [columns[at]!, lineOf(cell)]))),
  };
}
