import type { Json } from '../../../machines/workflow/plan.ts';
import { MAX_XLSX_CELL_CHARS } from '../../base/limits.ts';
import type { Batch } from '../../home/batch-files.ts';
import { openTable } from '../../sheets/index.ts';
import { columnsNamed, textOf, widthOf, type Edit, type Table } from '../../sheets/table.ts';
import type { Store } from '../../store/connection.ts';
import { readResultText } from '../rounds/view.ts';
import { cellsOfAnswer } from './answers.ts';
import { cellMark, inputRowsOf, matchOfMark } from './rows.ts';
import { mapInGroups, type StandingRow } from './standing.ts';

export interface Filled {
  bytes: Buffer;
  /** The marks of the cells that are not among the `written` yet. */
  marks: string[];
  /** The `written` marks of answers that these bytes no longer have. */
  superseded: string[];
  cutAnswers: number;
  unplacedLines: number[];
}

export const openSheet = (bytes: Buffer, { format, inputs, sheet, output, name }: Batch): Promise<Table> =>
  openTable(bytes, format, { name: output ?? name, columns: inputs, sheet });

/** As much of a text as a workbook's cell holds, and where the rest is. */
function fitted(value: Json, id: string): Json {
  const [text, note] = [textOf(value), `… [cut; the whole answer: surf result ${id}]`];
  return text.length <= MAX_XLSX_CELL_CHARS
    ? value
    : text.slice(0, MAX_XLSX_CELL_CHARS - note.length).toWellFormed() + note;
}

/**
 * Puts each answer beside its row, wherever that now stands. A cell is changed only if it is empty or has what the batch
 * has `written`, so whatever the user has typed stays. A row that is being asked anew loses its old answer.
 */
export async function fillSheet(
  store: Store,
  batch: Batch,
  table: Table,
  rows: StandingRow[],
  written: Set<string>,
): Promise<Filled> {
  const edits: Edit[] = [];
  let width = widthOf(table);
  const columns = batch.columns.map(({ name }) => {
    const [existing] = columnsNamed(table.rows[table.header]!, name);
    if (existing === undefined) edits.push({ row: table.header, column: width, value: name });
    return { name, column: existing ?? width++ };
  });
  const standings = new Map(rows.map(({ match, standing }) => [match, standing]));
  const marks: string[] = [];
  const latest = new Set<string>();
  let cutAnswers = 0;
  const present = inputRowsOf(table, batch.inputs, batch.name);
  await mapInGroups(present, async ({ index: row, match }) => {
    const standing = standings.get(match);
    if (!standing) return;
    const whole = standing.state === 'answered' ? cellsOfAnswer(await readResultText(store, standing), batch) : [];
    const values = batch.format === 'xlsx' ? whole.map((value) => fitted(value, standing.id)) : whole;
    if (values.some((value, at) => value !== whole[at])) cutAnswers++;
    for (const [at, { name, column }] of columns.entries()) {
      const [now, value] = [table.rows[row]![column] ?? '', values[at] ?? null];
      const [had, mark] = [cellMark(match, name, now), cellMark(match, name, table.shown(value))];
      latest.add(mark);
      if (now.trim() && (had === mark || !written.has(had))) continue;
      edits.push({ row, column, value });
      if (value !== null && !written.has(mark)) marks.push(mark);
    }
  });
  const placed = new Set([...present.map(({ match }) => match), ...[...written].map(matchOfMark)]);
  const unplaced = rows.filter(({ match, standing }) => standing?.state === 'answered' && !placed.has(match));
  const visited = new Set([...latest].map(matchOfMark));
  const superseded = [...written].filter((mark) => visited.has(matchOfMark(mark)) && !latest.has(mark));
  return { bytes: table.save(edits), marks, superseded, cutAnswers, unplacedLines: unplaced.map(({ line }) => line) };
}
