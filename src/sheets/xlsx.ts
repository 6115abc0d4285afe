import type { Element } from 'domhandler';
import { zipSync } from 'fflate';
import type { Json } from '../../machines/workflow/plan.ts';
import { messageOf, SurfError } from '../base/errors.ts';
import {
  badFile,
  badLine,
  columnsNamed,
  findHeader,
  HEADER_SEARCH_ROWS,
  missingColumn,
  textOf,
  type Edit,
  type Table,
  type Wanted,
} from './table.ts';
import { generalNumber, rangeOf, referenceOf, Workbook, type Worksheet } from './workbook.ts';
import {
  childrenAt,
  escapeXml,
  inserting,
  parseXml,
  prefixOf,
  replacing,
  setting,
  spliced,
  type Splice,
} from './xml.ts';

/*
 * Cells are written into the sheet's own XML. The libraries that load a workbook and write it anew drop what they do
 * not model, such as charts, pivot tables and macros.
 */

const hasFormula = (cell: Element | undefined): boolean => childrenAt(cell, 'f').length > 0;

/** XML cannot hold control characters, so a workbook writes them, and whatever looks like one, as `_x0001_`. */
const escaped = (text: string): string =>
  escapeXml(text.toWellFormed()).replaceAll(
    /[^\t\n\x20-\uFFFD]|_(?=x[\dA-Fa-f]{4}_)/g,
    (unit) => `_x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`,
  );

/** A cell of this kind is never a formula, whatever its text starts with. */
function cellXml({ value, ...place }: Edit, prefix = '', style?: string): string {
  const tag = (name: string, content: string, attributes = ''): string =>
    `<${prefix}${name}${attributes}>${content}</${prefix}${name}>`;
  const cell = (content: string, type?: string): string =>
    tag(
      'c',
      content,
      ` r="${referenceOf(place)}"${style ? ` s="${escapeXml(style)}"` : ''}${type ? ` t="${type}"` : ''}`,
    );
  if (value === null || value === '') return cell('');
  if (typeof value === 'number') return cell(tag('v', String(value)));
  if (typeof value === 'boolean') return cell(tag('v', value ? '1' : '0'), 'b');
  return cell(tag('is', tag('t', escaped(textOf(value)), ' xml:space="preserve"')), 'inlineStr');
}

function cellSplices({ cells, root }: Worksheet, header: number, edit: Edit): Splice[] {
  const line = cells[edit.row] ?? [];
  const existing = line[edit.column];
  const before = line.slice(0, edit.column).findLast(Boolean);
  // A new heading looks like the one to its left.
  const xml = cellXml(edit, prefixOf(root), (edit.row === header ? before : existing)?.attribs.s);
  if (existing) return hasFormula(existing) ? [] : [replacing(existing, xml)];
  return edit.value === null ? [] : [inserting(before ? before.endIndex! + 1 : line.find(Boolean)!.startIndex!, xml)];
}

function widening(xml: string, element: Element, column: number): Splice {
  const [first, last] = rangeOf(element.attribs.ref);
  return setting(
    xml,
    element,
    'ref',
    `${referenceOf(first)}:${referenceOf({ ...last, column: Math.max(column, last.column) })}`,
  );
}

/** Widens the filter and the table that end where the new columns begin. Sorting them would leave the answers behind. */
function withNewColumns(book: Workbook, sheet: Worksheet, headings: Edit[]) {
  const [{ row, column }, last] = [headings[0]!, headings.at(-1)!.column];
  const adjoins = ({ attribs: { ref } }: Element): boolean =>
    rangeOf(ref)[0].row === row && rangeOf(ref)[1].column === column - 1;
  const tables = book.partsOf(sheet.path, 'table').flatMap(({ path }) => {
    const xml = book.textOf(path);
    const table = parseXml(xml);
    if (!adjoins(table) || table.attribs.tableType) return [];
    const [list] = childrenAt(table, 'tableColumns');
    const columns = childrenAt(list, 'tableColumn');
    const lastId = Math.max(...columns.map(({ attribs }) => Number(attribs.id)));
    const added = headings.map(
      ({ value }, at) => `<${prefixOf(table)}tableColumn id="${lastId + at + 1}" name="${escaped(textOf(value))}"/>`,
    );
    const splices = [
      ...[table, ...childrenAt(table, 'autoFilter')].map((element) => widening(xml, element, last)),
      ...(list!.attribs.count ? [setting(xml, list!, 'count', columns.length + added.length)] : []),
      inserting(columns.at(-1)!.endIndex! + 1, added.join('')),
    ];
    return [[path, Buffer.from(spliced(xml, splices))] as const];
  });
  const ranges = [...childrenAt(sheet.root, 'dimension'), ...childrenAt(sheet.root, 'autoFilter').filter(adjoins)];
  return { tables, splices: ranges.map((element) => widening(sheet.xml, element, last)) };
}

/** The fixed time makes the same cells give the same bytes. */
const zipped = (files: Record<string, Uint8Array>): Buffer =>
  Buffer.from(zipSync(files, { level: 3, mtime: new Date(1980, 0, 2) }));

/** The first sheet that has the columns. */
function findSheet(book: Workbook, wanted: Wanted): { sheet: Worksheet; header: number } {
  const names = book.sheets.map(({ name }) => name);
  const chosen =
    wanted.sheet === undefined ? book.sheets : columnsNamed(names, wanted.sheet).map((at) => book.sheets[at]!);
  if (chosen.length === 0)
    throw badFile(wanted.name, `has no sheet "${wanted.sheet}".`, `Give --sheet one of: ${names.join(', ')}.`);
  const seen: string[][] = [];
  for (const one of chosen) {
    const sheet = book.read(one);
    const header = findHeader(sheet.rows, wanted.columns);
    if (header !== undefined) return { sheet, header };
    seen.push(...sheet.rows.slice(0, HEADER_SEARCH_ROWS));
  }
  throw missingColumn(wanted, seen);
}

/** Refuses a formula with no stored result, which a program other than a spreadsheet may have written. */
function assertCalculated({ rows, cells }: Worksheet, header: number, wanted: Wanted): void {
  const columns = wanted.columns.flatMap((name) => columnsNamed(rows[header]!, name));
  const isUnknown = (cell: Element | undefined, text = ''): boolean =>
    hasFormula(cell) && !text && cell!.attribs.t !== 'str';
  const row = rows.findIndex(
    (line, at) => at > header && columns.some((column) => isUnknown(cells[at]?.[column], line[column])),
  );
  if (row >= 0)
    throw badLine(
      wanted.name,
      row + 1,
      'a formula has no stored result. Open the file in Excel or LibreOffice, and save it.',
    );
}

function open(bytes: Buffer, wanted: Wanted): Table {
  const book = new Workbook(bytes);
  const { sheet, header } = findSheet(book, wanted);
  assertCalculated(sheet, header, wanted);

  function save(edits: Edit[]): Buffer {
    const inOrder = edits.toSorted((one, other) => one.column - other.column);
    const headings = inOrder.filter(({ row }) => row === header);
    const { tables = [], splices = [] } = headings.length > 0 ? withNewColumns(book, sheet, headings) : {};
    const xml = spliced(sheet.xml, [...splices, ...inOrder.flatMap((edit) => cellSplices(sheet, header, edit))]);
    return zipped({ ...book.files, ...Object.fromEntries(tables), [sheet.path]: Buffer.from(xml) });
  }

  const shown = (value: Json): string =>
    typeof value === 'number'
      ? generalNumber(String(value))
      : typeof value === 'boolean'
        ? String(value).toUpperCase()
        : textOf(value).toWellFormed();
  return { rows: sheet.rows, header, sheet: sheet.name, lineOf: (row) => row + 1, shown, save };
}

export function openXlsx(bytes: Buffer, wanted: Wanted): Table {
  try {
    return open(bytes, wanted);
  } catch (error) {
    if (error instanceof SurfError) throw error;
    throw badFile(
      wanted.name,
      `cannot be read as a workbook: ${bytes.length > 0 ? messageOf(error) : 'it is empty'}.`,
      'Save it as .xlsx or as CSV.',
    );
  }
}

const SCHEMAS = 'http://schemas.openxmlformats.org';
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const MAIN = `${SCHEMAS}/spreadsheetml/2006/main`;
const SPREADSHEET = 'application/vnd.openxmlformats-officedocument.spreadsheetml';

const relation = (type: string, target: string): string =>
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships"><Relationship Id="rId1" Type="${RELATIONS}/${type}" Target="${target}"/></Relationships>`;

/** A workbook of one sheet, in which every cell is text. */
export function createXlsx(rows: string[][]): Buffer {
  const rowXml = (cells: string[], row: number): string =>
    `<row r="${row + 1}">${cells.map((value, column) => cellXml({ row, column, value })).join('')}</row>`;
  const files = {
    '[Content_Types].xml':
      `<Types xmlns="${SCHEMAS}/package/2006/content-types">` +
      '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>' +
      `<Override PartName="/xl/workbook.xml" ContentType="${SPREADSHEET}.sheet.main+xml"/>` +
      `<Override PartName="/xl/worksheets/sheet1.xml" ContentType="${SPREADSHEET}.worksheet+xml"/></Types>`,
    '_rels/.rels': relation('officeDocument', 'xl/workbook.xml'),
    'xl/workbook.xml': `<workbook xmlns="${MAIN}" xmlns:r="${RELATIONS}"><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relation('worksheet', 'worksheets/sheet1.xml'),
    'xl/worksheets/sheet1.xml': `<worksheet xmlns="${MAIN}"><sheetData>${rows.map(rowXml).join('')}</sheetData></worksheet>`,
  };
  const declared = (xml: string): Buffer =>
    Buffer.from(`<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n${xml}`);
  return zipped(Object.fromEntries(Object.entries(files).map(([path, xml]) => [path, declared(xml)])));
}
