import { CsvError, parse, type Options } from 'csv-parse/sync';
import type { Json } from '../../machines/workflow/plan.ts';
import {
  badLine,
  filledCount,
  findHeader,
  HEADER_SEARCH_ROWS,
  missingColumn,
  textOf,
  type Edit,
  type Table,
  type Wanted,
} from './table.ts';
import { readTextFile } from './text-file.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const LINE_END = /\r\n|\r|\n/g;
const QUOTED = /^\s*"[^"]*(?:""[^"]*)*"\s*$/;
/** What a spreadsheet program takes for a formula, or for a number that it would change. */
const FORMULA = /^\s*[=+\-@]/;
const STRAY_QUOTE = 'a quote (") is opened and not closed. Write a quote in a cell as "", and put the cell in quotes.';

/** A row as it stands in the file. */
interface Line {
  number: number;
  cells: string[];
  /** Each cell as it is written, with its quotes and spaces. */
  written: string[];
  ending: string;
}

const optionsFor = (delimiter: string): Options => ({
  delimiter,
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  // So that the quotes in `a, "b, c"` count. It would also drop an empty cell's tab.
  ltrim: delimiter !== '\t',
});

function firstRows(text: string, delimiter: string): string[][] {
  const rows: string[][] = [];
  try {
    parse(text, { ...optionsFor(delimiter), to: HEADER_SEARCH_ROWS, on_record: (row) => void rows.push(row) });
  } catch {
    // With the wrong delimiter, quotes need not pair up. With the right one, `readLines` reports it.
  }
  return rows;
}

function readLines(text: string, delimiter: string, name: string): Line[] {
  const bytes = Buffer.from(text);
  const lines: Line[] = [];
  let [offset, number] = [0, 1];
  let written: string[] = [];
  const cast: Options['cast'] = (cell, { bytes: end }) => {
    written.push(bytes.toString('utf8', offset, end));
    offset = end + delimiter.length;
    return cell;
  };
  const onRecord = (cells: string[], { bytes: end }: { bytes: number }): undefined => {
    const broken = written.filter((cell) => /[\r\n]/.test(cell));
    if (!broken.every((cell) => QUOTED.test(cell))) throw badLine(name, number, STRAY_QUOTE);
    lines.push({ number, cells, written, ending: bytes.toString('utf8', offset - delimiter.length, end) });
    number += 1 + (broken.join().match(LINE_END)?.length ?? 0);
    [offset, written] = [end, []];
  };
  try {
    parse(bytes, { ...optionsFor(delimiter), cast, on_record: onRecord });
  } catch (error) {
    throw error instanceof CsvError ? badLine(name, number, STRAY_QUOTE) : error;
  }
  return lines;
}

/** Reads the file with the delimiter that gives its header. With only one column, that is one which splits no row. */
function readDialect(text: string, wanted: Wanted, usual: string) {
  const tried = [...new Set([usual, ...DELIMITERS])].map((delimiter) => {
    const rows = firstRows(text, delimiter);
    return { delimiter, rows, header: findHeader(rows, wanted.columns) };
  });
  const fitting = tried.filter(({ header }) => header !== undefined);
  const wide = fitting.find(({ rows, header }) => rows[header!]!.length > 1);
  let refusal: Error | undefined;
  for (const { delimiter, header } of wide ? [wide] : fitting) {
    const lines = readLines(text, delimiter, wanted.name);
    const width = lines[header!]!.cells.length;
    const long = lines.slice(header).find(({ cells }) => filledCount(cells.slice(width)) > 0);
    if (!long) return { delimiter, lines, header: header! };
    const why = `it has ${long.cells.length} cells, and the header has ${width}.`;
    refusal ??= badLine(
      wanted.name,
      long.number,
      `${why} Put a cell that has a ${JSON.stringify(delimiter)} in quotes.`,
    );
  }
  throw (
    refusal ??
    missingColumn(
      wanted,
      tried.flatMap(({ rows }) => rows),
    )
  );
}

/** Every usual delimiter is quoted, since a spreadsheet program may split on another than the file's. */
const quoted = (text: string, always = false): string =>
  always || /[",;\t|\r\n]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;

const asText = (text: string): string => (FORMULA.test(text) ? `'${text}` : text);

export function openCsv(bytes: Buffer, wanted: Wanted, usualDelimiter: string): Table {
  const { text, encode } = readTextFile(bytes, wanted.name);
  const { delimiter, lines, header } = readDialect(text, wanted, usualDelimiter);
  const rows = lines.map(({ cells }) => cells);
  const head = lines[header]!;
  const quotesText = head.written.every((cell) => QUOTED.test(cell));
  const has = (form: RegExp): boolean => rows.some((row) => row.some((cell) => form.test(cell)));
  const decimalMark = delimiter !== ',' && has(/^-?\d+,\d\d?$/) && !has(/^-?\d+\.\d\d?$/) ? ',' : '.';

  const shown = (value: Json): string =>
    typeof value === 'number' ? String(value).replace('.', decimalMark) : asText(textOf(value).toWellFormed());
  const cellOf = (value: Json): string => (typeof value === 'number' ? shown(value) : quoted(shown(value), quotesText));

  function save(edits: Edit[]): Buffer {
    const width = edits.reduce((most, { column }) => Math.max(most, column + 1), head.cells.length);
    const edited = lines.map(({ written }) => [...written]);
    for (const { row, column, value } of edits) edited[row]![column] = cellOf(value);
    const saved = lines.map(({ cells, ending }, row) => {
      // A row that was as wide as the header stays so, for readers that insist on it.
      const wasFull = cells.length === head.cells.length && (cells.length > 1 || (row >= header && !!cells[0]));
      const length = Math.max(edited[row]!.length, wasFull ? width : 0);
      return Array.from({ length }, (_, column) => edited[row]![column] ?? '').join(delimiter) + ending;
    });
    return encode(saved.join(''));
  }

  return { rows, header, lineOf: (row) => lines[row]!.number, shown, save };
}

export function createCsv(rows: string[][], delimiter: string): Buffer {
  const cellOf = (text: string): string => quoted(/^[+-][\d.,]+%?$/.test(text) ? text : asText(text));
  return Buffer.from(rows.map((row) => `${row.map(cellOf).join(delimiter)}\n`).join(''));
}
