import { closest, distance } from 'fastest-levenshtein';
import type { Json } from '../../machines/workflow/plan.ts';
import { SurfError } from '../base/errors.ts';

/** A new value for a cell. Null empties it. */
export interface Edit {
  row: number;
  column: number;
  value: Json;
}

/** A user's file as rows of text. Saving changes only the edited cells. */
export interface Table {
  /** Each cell as a person sees it. */
  rows: string[][];
  /** The index of the row that names the columns. */
  header: number;
  /** In a workbook, the sheet's name. */
  sheet?: string;
  /** A row's number, as the user's editor shows it. */
  lineOf(row: number): number;
  /** The text that a cell with this value has when the file is read again. */
  shown(value: Json): string;
  save(edits: Edit[]): Buffer;
}

/** What to look for in a file. */
export interface Wanted {
  /** The file's name, for messages. */
  name: string;
  /** The header is the row that has all of these. */
  columns: string[];
  sheet?: string | undefined;
}

/** How many rows may stand above the header. */
export const HEADER_SEARCH_ROWS = 100;
const LISTED_COLUMNS = 30;

export const badLine = (name: string, line: number, why: string): SurfError =>
  new SurfError('bad_batch', `${name}, line ${line}: ${why}`, { details: { file: name, line } });

export const badFile = (name: string, why: string, hint: string): SurfError =>
  new SurfError('bad_batch', `${name} ${why}`, { details: { file: name }, hint });

export const textOf = (value: Json): string =>
  value === null ? '' : typeof value === 'object' ? JSON.stringify(value) : String(value);

/** A name, apart from its case and spacing. */
export const folded = (name: string): string => name.normalize('NFKC').replaceAll(/\s+/g, ' ').trim().toLowerCase();

/** The columns that have this name: exactly or, failing that, apart from case and spacing. */
export function columnsNamed(header: string[], name: string): number[] {
  const where = (test: (cell: string) => boolean): number[] => header.flatMap((cell, at) => (test(cell) ? at : []));
  const exact = where((cell) => cell === name);
  return exact.length > 0 ? exact : where((cell) => folded(cell) === folded(name));
}

export const filledCount = (row: string[] = []): number => row.filter((cell) => cell.trim()).length;

/** How many columns the header and the rows below it use. */
export const widthOf = ({ rows, header }: Pick<Table, 'rows' | 'header'>): number =>
  rows.slice(header).reduce((most, row) => Math.max(most, row.findLastIndex((cell) => !!cell?.trim()) + 1), 0);

/** The first row that has all the columns. A lone cell above a wider header is a title, even if it has a column's name. */
export function findHeader(rows: string[][], columns: string[]): number | undefined {
  const fitting = rows
    .slice(0, HEADER_SEARCH_ROWS)
    .flatMap((row, at) => (columns.every((name) => columnsNamed(row, name).length > 0) ? at : []));
  return fitting.find((at) => filledCount(rows[at]) > 1) ?? fitting[0];
}

/** The error for a file in which no row has all the columns. `rows` are its first, in each way that it can be read. */
export function missingColumn({ name, columns }: Wanted, rows: string[][]): SurfError {
  const isNear = (cell: string, column: string): boolean =>
    distance(folded(cell), folded(column)) <= Math.max(2, column.length / 3);
  const score = (row: string[]): number =>
    columns.filter((column) => row.some((cell) => isNear(cell, column))).length + Math.min(filledCount(row), 2) / 3;
  const header = rows.reduce((best, row) => (score(row) > score(best) ? row : best), []);
  const names = header.map((cell) => cell.trim()).filter(Boolean);
  if (names.length === 0) return badFile(name, 'is empty.', 'Give it a header row, and a row for each prompt.');
  const missing = columns.find((column) => columnsNamed(header, column).length === 0)!;
  const nearest = closest(missing, names);
  const listed = names.slice(0, LISTED_COLUMNS).map((cell) => JSON.stringify(cell.slice(0, 40)));
  return badFile(
    name,
    `has no column "${missing}". Its columns are: ${listed.join(', ')}.`,
    isNear(nearest, missing)
      ? `Did you mean %{${nearest}}? Nothing was queued.`
      : `Name a column in the prompt, as in "Describe %{${names[0]!.slice(0, 40)}}." For a plain %{, write %%{.`,
  );
}
