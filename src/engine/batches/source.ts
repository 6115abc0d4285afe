import { distance } from 'fastest-levenshtein';
import type { Format } from '../../contract/batches/views.ts';
import { misuse } from '../../base/errors.ts';
import { MAX_BATCH_LINES } from '../../base/limits.ts';
import { rowCount } from '../../contract/batches/text.ts';
import { formatOf, openLines, openTable } from '../../sheets/index.ts';
import { openJsonLines } from '../../sheets/json-lines.ts';
import { badFile, badLine } from '../../sheets/table.ts';
import { columnsIn, render } from '../../sheets/template.ts';
import { inputRowsOf, type Grid, type InputRow } from './rows.ts';

/** What a line of JSON may set, if the command has no prompt. */
export const LINE_FIELDS = [
  'prompt',
  'key',
  'label',
  'provider',
  'profile',
  'model',
  'effort',
  'url',
  'output',
  'deadline',
];

export interface SourceRow extends InputRow {
  line: number;
  /** The row's prompt and, for a line of JSON, the flags that it sets. */
  fields: Record<string, unknown>;
}

/** A batch's file, read as prompts. */
export interface Source {
  format: Format | 'lines';
  grid: Grid;
  /** The columns from which the prompts are made. */
  inputs: string[];
  rows: SourceRow[];
  /** Each line is a whole request, as JSON. */
  hasRequests: boolean;
  warnings: string[];
}

const letters = (name: string): string => name.toLowerCase().split('').toSorted().join('');

/** The field that another key is a slip for. A `modle` that passed as the user's own would ask the wrong model. */
const mistyped = (key: string): string | undefined =>
  LINE_FIELDS.find(
    (field) => letters(key) === letters(field) || (key.length > 4 && key !== `${field}s` && distance(key, field) === 1),
  );

function readRequests(bytes: Buffer, name: string): Omit<Source, 'format'> {
  const grid = openJsonLines(bytes, { name, columns: [] });
  const inputs = LINE_FIELDS.filter((field) => grid.rows[0]!.includes(field));
  grid.objects.slice(1).forEach((object, at) => {
    const refuse = (why: string): Error => badLine(name, grid.lineOf(at + 1), why);
    const slip = Object.keys(object).find((key) => !LINE_FIELDS.includes(key) && mistyped(key));
    if (slip)
      throw refuse(`"${slip}" is not a field. Write "${mistyped(slip)}" or, if it is your own, a name less like that.`);
    if (!('prompt' in object))
      throw refuse('it has no "prompt". Add one, or give the command a prompt with %{NAME} in it.');
    if (typeof object.prompt === 'string' && !object.prompt.trim()) throw refuse('The prompt is empty.');
  });
  const rows = inputRowsOf(grid, inputs, name).map((row) => ({
    ...row,
    line: grid.lineOf(row.index),
    fields: Object.fromEntries(Object.entries(grid.objects[row.index]!).filter(([key]) => inputs.includes(key))),
  }));
  return { grid, inputs, rows, hasRequests: true, warnings: [] };
}

/** Whether a row is called a total, and has the sum of a column above it. The name alone could be a company's. */
function isTotal({ rows, header }: Grid, index: number): boolean {
  const row = rows[index]!;
  if (!/^((grand |sub)?totals?|sum|summe|gesamt):?$/i.test(row.find((cell) => cell.trim())!.trim())) return false;
  return row.some((cell, column) =>
    [/[^\d.-]/g, /[^\d,-]/g].some((noise) => {
      const numberIn = (text = ''): number => Number(text.replaceAll(noise, '').replace(',', '.'));
      const sum = rows.slice(header + 1, index).reduce((all, above) => all + numberIn(above[column]), 0);
      return sum !== 0 && Math.abs(numberIn(cell) - sum) <= Math.abs(sum) / 1000;
    }),
  );
}

function readPrompts(grid: Grid, template: string, name: string): Omit<Source, 'format'> {
  const inputs = columnsIn(template);
  const all = inputRowsOf(grid, inputs, name).map((row) => {
    const empty = inputs.filter((input) => !row.cells.get(input));
    const prompt = render(template, (input) => row.cells.get(input)!);
    return { ...row, line: grid.lineOf(row.index), fields: { prompt }, empty };
  });
  const total = all.length > 1 && isTotal(grid, all.at(-1)!.index) ? all.pop() : undefined;
  const rows = all.filter(({ empty }) => empty.length < inputs.length);
  const note = (found: typeof all, what: string): string[] =>
    found
      .slice(0, 1)
      .map(({ line, empty }) => `${what}: ${rowCount(found.length)}, such as line ${line} ("${empty[0]}").`);
  const blank = all.filter(({ empty }) => empty.length === inputs.length);
  const partial = rows.filter(({ empty }) => empty.length > 0);
  const warnings = [
    ...note(blank, 'Left out, with nothing to ask about'),
    ...note(partial, 'Asked with an empty cell'),
    ...(total ? [`Line ${total.line} is a total, and is left out.`] : []),
  ];
  return { grid, inputs, rows, hasRequests: false, warnings };
}

/** Reads a file's rows. With no `template`, each line or each cell of the column `prompt` is a whole prompt. */
export async function readSource(bytes: Buffer, name: string, template?: string, sheet?: string): Promise<Source> {
  const named = columnsIn(template ?? '');
  if (template !== undefined && named.length === 0)
    throw misuse(
      'ask',
      'With --batch, the prompt must name a column, as in "Describe %{City}.", or %{line} of a text.',
    );
  const format = formatOf(bytes, name, named);
  if (sheet !== undefined && format !== 'xlsx') throw misuse('ask', `--sheet is for a workbook, and ${name} is none.`);
  const wanted = { name, sheet, columns: template === undefined ? ['prompt'] : named };
  const read =
    format === 'jsonl' && template === undefined
      ? readRequests(bytes, name)
      : readPrompts(
          format === 'lines' ? openLines(bytes, wanted) : await openTable(bytes, format, wanted),
          template ?? '%{prompt}',
          name,
        );
  if (read.rows.length === 0) throw badFile(name, 'has no rows to ask about.', 'Put them below the header.');
  const excess = read.rows[MAX_BATCH_LINES];
  if (excess) throw badLine(name, excess.line, `a batch has at most ${MAX_BATCH_LINES} rounds.`);
  return { format, ...read };
}
