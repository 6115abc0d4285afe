import { extname } from 'node:path';
import { parseJson } from '../base/json-lines.ts';
import { decodeLoosely } from '../base/text.ts';
import type { Format } from '../contract/batches/views.ts';
import { createJsonLines, holdsJson, openJsonLines } from './json-lines.ts';
import { badFile, filledCount, widthOf, type Table, type Wanted } from './table.ts';
import { readTextFile } from './text-file.ts';

const byExtension: Record<string, Format> = {
  '.csv': 'csv',
  '.tsv': 'tsv',
  '.tab': 'tsv',
  '.xlsx': 'xlsx',
  '.xlsm': 'xlsx',
  '.jsonl': 'jsonl',
  '.ndjson': 'jsonl',
};

/** The column of a file that has a prompt on each line, or the part of one. */
const LINE_COLUMN = 'line';

export const formatNamedBy = (path: string): Format | undefined => byExtension[extname(path).toLowerCase()];

/** A file's format, by its content, its name, and the columns that the prompt names. `lines` is plain text. */
export function formatOf(bytes: Buffer, name: string, columns: string[]): Format | 'lines' {
  const start = bytes.toString('hex', 0, 4);
  if (start === '504b0304') return 'xlsx';
  if (start === 'd0cf11e0')
    throw badFile(name, 'is an old .xls workbook, or has a password.', 'Save it as .xlsx with no password, or as CSV.');
  const named = formatNamedBy(name);
  if (named === 'jsonl' || named === 'xlsx') return named;
  const lines = decodeLoosely(bytes).split('\n').filter(holdsJson);
  const [first = ''] = lines;
  if (/^\s*(\{\s*"|\[\s*[{"])/.test(first) || extname(name) === '.json') return 'jsonl';
  if (named) return named;
  if (columns.length > 0) return columns.every((column) => column === LINE_COLUMN) ? 'lines' : 'csv';
  if (lines.every((line) => typeof parseJson(line) === 'string') || lines.some((line) => /^\s*\{\s*"/.test(line)))
    return 'jsonl';
  return /(^|[,;\t])"?prompt"?([,;\t]|$)/i.test(first) ? 'csv' : 'lines';
}

/** Each format's library is loaded when a file first needs it. */
export async function openTable(bytes: Buffer, format: Format, wanted: Wanted): Promise<Table> {
  if (format === 'jsonl') return openJsonLines(bytes, wanted);
  if (format === 'xlsx') return (await import('./xlsx.ts')).openXlsx(bytes, wanted);
  return (await import('./csv.ts')).openCsv(bytes, wanted, format === 'tsv' ? '\t' : ',');
}

/** Plain text as a table of one column. It can be converted, but not saved. */
export function openLines(
  bytes: Buffer,
  { name, columns }: Wanted,
): Pick<Table, 'rows' | 'header' | 'lineOf' | 'sheet'> {
  const lines = readTextFile(bytes, name).text.split(/\r\n|\r|\n/);
  return { rows: [columns, ...lines.map((line) => [line])], header: 0, lineOf: (row) => row };
}

/** A new file with a table's header and rows, as text. */
export async function convertTable(table: Pick<Table, 'rows' | 'header'>, format: Format): Promise<Buffer> {
  const length = widthOf(table);
  const rows = table.rows
    .slice(table.header)
    .filter((row) => filledCount(row) > 0)
    .map((row) => Array.from({ length }, (_, column) => row[column] ?? ''));
  if (format === 'jsonl') return createJsonLines(rows);
  if (format === 'xlsx') return (await import('./xlsx.ts')).createXlsx(rows);
  return (await import('./csv.ts')).createCsv(rows, format === 'tsv' ? '\t' : ',');
}
