import { applyEdits, modify, parseTree, type Node } from 'jsonc-parser';
import { messageOf } from '../base/errors.ts';
import { readJsonc } from '../base/jsonc.ts';
import { badFile, badLine, findHeader, missingColumn, textOf, type Edit, type Table, type Wanted } from './table.ts';
import { readTextFile } from './text-file.ts';

export interface JsonLinesTable extends Table {
  /** Each row's object, without its nulls. */
  objects: Record<string, unknown>[];
}

export const holdsJson = (line: string): boolean => !!line.trim() && !/^\s*(#|\/\/)/.test(line);

/** A line's object. A line that is one string stands for `{"prompt": …}`. */
function objectOf(line: string): Record<string, unknown> {
  if (line.startsWith('[')) throw new Error("expected one round a line, not a list. Convert it with: jq -c '.[]'");
  const refusal = (_: number, what: string): Error =>
    new Error(`expected one JSON object, whole on its line, or one JSON string. ${what}`);
  const { value } = readJsonc(line, refusal);
  if (typeof value === 'string') return { prompt: value };
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    throw new Error('expected one JSON object, such as {"prompt": "…"}, or one JSON string.');
  return Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null));
}

const treeOf = (line: string): Node => parseTree(line, [], { allowTrailingComma: true })!;

function asObject(line: string): string {
  const { type, offset, length } = treeOf(line);
  const content = `{"prompt": ${line.slice(offset, offset + length)}}`;
  return type === 'string' ? applyEdits(line, [{ offset, length, content }]) : line;
}

/** Each member's text. What is no string is taken as it is written, since parsing would round a long number. */
function cellsOf(line: string): Map<string, string> {
  const textAt = ({ type, value, offset, length }: Node): string =>
    type === 'string' || type === 'null' ? textOf(value) : line.slice(offset, offset + length);
  return new Map(treeOf(line).children!.map(({ children }) => [children![0]!.value, textAt(children![1]!)]));
}

/** JSON Lines as a table, whose header has every name that any line has. */
export function openJsonLines(bytes: Buffer, wanted: Wanted): JsonLinesTable {
  const { text, encode } = readTextFile(bytes, wanted.name);
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  const positions = lines.flatMap((line, at) => (holdsJson(line) ? at : []));
  if (positions.length === 0)
    throw badFile(wanted.name, 'has no lines.', 'Give one JSON object a line, such as {"prompt": "…"}.');
  const objects = positions.map((at) => {
    try {
      return objectOf(lines[at]!.trim());
    } catch (error) {
      throw badLine(wanted.name, at + 1, messageOf(error));
    }
  });
  const members = positions.map((at) => cellsOf(asObject(lines[at]!.trim())));
  const names = [...new Set(members.flatMap((cells) => [...cells.keys()]))];
  if (findHeader([names], wanted.columns) === undefined) throw missingColumn(wanted, [names]);

  function save(edits: Edit[]): Buffer {
    const [header, saved] = [[...names], [...lines]];
    for (const { row, column, value } of edits) if (row === 0) header[column] = textOf(value);
    for (const { row, column, value } of edits.filter((edit) => edit.row > 0)) {
      const at = positions[row - 1]!;
      const line = asObject(saved[at]!);
      saved[at] = applyEdits(line, modify(line, [header[column]!], value, {}));
    }
    return encode(saved.join(''));
  }

  const rows = [names, ...members.map((cells) => names.map((name) => cells.get(name) ?? ''))];
  return { rows, header: 0, objects: [{}, ...objects], lineOf: (row) => positions[row - 1]! + 1, shown: textOf, save };
}

export function createJsonLines([header = [], ...rows]: string[][]): Buffer {
  // An object has each name once, so a repeated or empty heading gets its column's number.
  const names = header.map((name, at) =>
    name && header.indexOf(name) === at ? name : `${name || 'column'} ${at + 1}`,
  );
  const lineOf = (row: string[]): string =>
    `${JSON.stringify(Object.fromEntries(names.map((name, at) => [name, row[at] ?? ''])))}\n`;
  return Buffer.from(rows.map(lineOf).join(''));
}
