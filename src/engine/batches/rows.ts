import { sha256 } from '../../base/files.ts';
import { badFile, columnsNamed, filledCount, type Table } from '../../sheets/table.ts';

export type Grid = Pick<Table, 'rows' | 'header' | 'lineOf' | 'sheet'>;

/** A row below the header. */
export interface InputRow {
  index: number;
  /** The cell of each input column. */
  cells: Map<string, string>;
  /** What tells it from the others, wherever it stands. Rows with the same cells are numbered. */
  match: string;
}

const digest = (...texts: string[]): string => sha256(JSON.stringify(texts)).slice(0, 16);

/** A cell's text, without what saving it may add or take: line ends, outer spaces, and the `'` that keeps it text. */
const plain = (text: string): string =>
  text
    .replaceAll(/\r\n?/g, '\n')
    .replace(/^\s*'(?=\s*[=+\-@])/, '')
    .trim();

/** The marks of what a batch has written: its output, a copy of that, and a row's cell. */
export const fileMark = (bytes: Buffer): string => `file ${sha256(bytes).slice(0, 32)}`;
export const copyMark = (bytes: Buffer): string => `copy ${sha256(bytes).slice(0, 32)}`;
export const cellMark = (match: string, column: string, text: string): string =>
  `${match} ${digest(column, plain(text))}`;
export const isFileMark = (mark: string): boolean => mark.startsWith('file ');
export const matchOfMark = (mark: string): string => mark.split(' ')[0]!;

/** Counts each name as it comes: 1 the first time, then 2. */
export function counter(): (name: string) => number {
  const seen = new Map<string, number>();
  return (name) => seen.set(name, (seen.get(name) ?? 0) + 1).get(name)!;
}

/** The rows that are not blank, and are no repeat of the header, as joined exports have. */
export function inputRowsOf({ rows, header }: Grid, inputs: string[], name: string): InputRow[] {
  const names = rows[header]!;
  const positions = inputs.map((input) => {
    const [position, another] = columnsNamed(names, input);
    if (another !== undefined) throw badFile(name, `has two columns called "${input}".`, 'Rename one of them.');
    return position!;
  });
  // A repeat lacks the headings that have been added since, such as the answers'.
  const isHeader = (row: string[]): boolean =>
    filledCount(row) > 1 &&
    positions.every((at) => row[at] === names[at]) &&
    row.every((cell, at) => !cell.trim() || cell === names[at]);
  const byName = [...new Set(positions)].toSorted((one, other) => names[one]!.localeCompare(names[other]!, 'en'));
  const count = counter();
  return rows.flatMap((row, index) => {
    if (index <= header || filledCount(row) === 0 || isHeader(row)) return [];
    const cells = positions.map((position) => row[position]?.trim() ?? '');
    const same = digest(...byName.map((position) => plain(row[position] ?? '')));
    return { index, cells: new Map(inputs.map((input, at) => [input, cells[at]!])), match: `${same}-${count(same)}` };
  });
}
