import { posix } from 'node:path';
import type { Element } from 'domhandler';
import { unzipSync } from 'fflate';
import { format, getFormatFromId, isDateFormat } from 'numfmt';
import { inMegabytes, MAX_WORKBOOK_BYTES } from '../base/limits.ts';
import { childrenAt, localName, parseXml, textIn } from './xml.ts';

/** A cell's place, counted from 0. */
export interface Place {
  row: number;
  column: number;
}

export interface Worksheet {
  name: string;
  path: string;
  xml: string;
  root: Element;
  /** Each cell as it is shown. */
  rows: string[][];
  /** By row and column. Both may have gaps. */
  cells: (Element[] | undefined)[];
}

const LAST_ROW = 1_048_576;
/** Excel shows these two formats in the reader's own locale, which the file does not state. */
const LOCAL_DATES: Record<string, string> = { 14: 'yyyy-mm-dd', 22: 'yyyy-mm-dd hh:mm' };
const DAYS_FROM_1900_TO_1904 = 1462;

function placeOf(reference: string): Place {
  const [, letters = 'A', digits = '1'] = /^\$?([A-Z]{1,3})\$?(\d+)$/i.exec(reference) ?? [];
  const column = Buffer.from(letters.toUpperCase()).reduce((sum, letter) => sum * 26 + letter - 64, 0) - 1;
  return { row: Number(digits) - 1, column };
}

const lettersOf = (column: number): string =>
  (column >= 26 ? lettersOf(Math.floor(column / 26) - 1) : '') + String.fromCodePoint(65 + (column % 26));
export const referenceOf = ({ row, column }: Place): string => `${lettersOf(column)}${row + 1}`;

export function rangeOf(reference = ''): [first: Place, last: Place] {
  const [first = '', last = first] = reference.split(':');
  return [placeOf(first), placeOf(last)];
}

/** A workbook writes a control character as `_x000D_`. */
const unescaped = (text: string): string =>
  text.replaceAll(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));

/** A string's text, without its phonetic guide. */
const stringIn = (item: Element | undefined): string =>
  unescaped(textIn([...childrenAt(item, 't'), ...childrenAt(item, 'r', 't')]));

/** A number with no format: every digit of a whole one, and the 15 that Excel keeps of any other. */
export const generalNumber = (written: string): string =>
  /^-?\d+$/.test(written) ? written : String(Number(Number(written).toPrecision(15)));

/** The files of an .xlsx, and the reading of its sheets. */
export class Workbook {
  readonly files: Record<string, Uint8Array>;
  /** The visible sheets come first, and first of all the one that was in front. */
  readonly sheets: { name: string; path: string }[];
  private readonly strings: string[];
  /** The number format of each style. */
  private readonly patterns: string[];
  private readonly countsFrom1904: boolean;

  constructor(bytes: Buffer) {
    let size = 0;
    const filter = ({ originalSize }: { originalSize: number }): boolean => {
      if ((size += originalSize) <= MAX_WORKBOOK_BYTES) return true;
      throw new Error(`it unpacks to more than ${inMegabytes(MAX_WORKBOOK_BYTES)}`);
    };
    this.files = unzipSync(bytes, { filter });
    const main = this.partsOf('', 'officeDocument')[0]?.path;
    const book = main?.endsWith('.xml') ? this.rootOf(main) : undefined;
    if (!book || localName(book.name) !== 'workbook') throw new Error('it is a zip of another kind');
    const rootOf = (type: string): Element | undefined =>
      this.partsOf(main!, type).map(({ path }) => this.rootOf(path))[0];

    const worksheets = this.partsOf(main!, 'worksheet');
    const inFront = Number(childrenAt(book, 'bookViews', 'workbookView')[0]?.attribs.activeTab ?? 0);
    this.sheets = childrenAt(book, 'sheets', 'sheet')
      .flatMap(({ attribs }, at) => {
        const [, id] = Object.entries(attribs).find(([name]) => name.endsWith(':id')) ?? [];
        const rank = attribs.state?.endsWith('idden') ? 2 : Number(at !== inFront);
        return worksheets.filter((part) => part.id === id).map(({ path }) => ({ name: attribs.name!, path, rank }));
      })
      .toSorted((one, other) => one.rank - other.rank);
    this.countsFrom1904 = /^(1|true)$/.test(childrenAt(book, 'workbookPr')[0]?.attribs.date1904 ?? '');
    this.strings = childrenAt(rootOf('sharedStrings'), 'si').map(stringIn);
    const styles = rootOf('styles');
    const own = new Map(
      childrenAt(styles, 'numFmts', 'numFmt').map(({ attribs }) => [attribs.numFmtId, attribs.formatCode]),
    );
    this.patterns = childrenAt(styles, 'cellXfs', 'xf').map(
      ({ attribs: { numFmtId: id = '0' } }) => own.get(id) ?? LOCAL_DATES[id] ?? getFormatFromId(Number(id)),
    );
  }

  textOf(path: string): string {
    if (!this.files[path]) throw new Error(`it lacks ${path}`);
    return Buffer.from(this.files[path]).toString();
  }

  /** The files of a type that the one at `path` refers to. */
  partsOf(path: string, type: string): { id: string; path: string }[] {
    const { dir, base } = posix.parse(path);
    const list = posix.join(dir, '_rels', `${base}.rels`);
    return childrenAt(this.files[list] && this.rootOf(list), 'Relationship')
      .filter(({ attribs }) => attribs.Type?.endsWith(`/${type}`))
      .map(({ attribs }) => ({ id: attribs.Id!, path: posix.resolve('/', dir, attribs.Target!).slice(1) }));
  }

  read({ name, path }: Workbook['sheets'][number]): Worksheet {
    const xml = this.textOf(path);
    const root = parseXml(xml);
    const cells: Worksheet['cells'] = [];
    let row = -1;
    for (const element of childrenAt(root, 'sheetData', 'row')) {
      row = element.attribs.r ? Number(element.attribs.r) - 1 : row + 1;
      if (!(row >= 0 && row < LAST_ROW)) throw new Error(`it has a row ${row + 1}`);
      let column = -1;
      for (const cell of childrenAt(element, 'c')) {
        column = cell.attribs.r ? placeOf(cell.attribs.r).column : column + 1;
        (cells[row] ??= [])[column] = cell;
      }
    }
    const rows = Array.from(cells, (line) => Array.from(line ?? [], (cell) => (cell ? this.shown(cell) : '')));
    // A cell that is merged down several rows belongs to each of them.
    for (const { attribs } of childrenAt(root, 'mergeCells', 'mergeCell')) {
      const [{ row: top, column }, last] = rangeOf(attribs.ref);
      for (const line of rows.slice(top + 1, last.row + 1))
        if (line.length > 0) {
          while (line.length < column) line.push('');
          line[column] = rows[top]![column] ?? '';
        }
    }
    return { name, path, xml, root, rows, cells };
  }

  private rootOf(path: string): Element {
    return parseXml(this.textOf(path));
  }

  private shown(cell: Element): string {
    const { t: type = 'n', s: style = '0' } = cell.attribs;
    if (type === 'inlineStr') return stringIn(childrenAt(cell, 'is')[0]);
    const value = textIn(childrenAt(cell, 'v'));
    if (value === '') return '';
    if (type === 's') return this.strings[Number(value)] ?? '';
    if (type === 'b') return value === '0' ? 'FALSE' : 'TRUE';
    if (type !== 'n') return unescaped(value);
    const pattern = this.patterns[Number(style)] || 'General';
    if (/^(general|@)$/i.test(pattern)) return generalNumber(value);
    const shift = this.countsFrom1904 && isDateFormat(pattern) && /[dy]/i.test(pattern) ? DAYS_FROM_1900_TO_1904 : 0;
    return format(pattern, Number(value) + shift, { throws: false, invalid: generalNumber(value) }).trim();
  }
}
