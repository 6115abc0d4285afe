import type { Batch, BatchRows } from '../../home/batch-files.ts';
import { columnsNamed } from '../../sheets/table.ts';
import { cellMark, inputRowsOf, type Grid, type InputRow } from './rows.ts';

type Column = Batch['columns'][number];

/** What earlier runs of a batch have left. */
export interface Earlier extends BatchRows {
  batch: Batch;
  written: Set<string>;
}

interface Wish {
  /** From `--column`. */
  column: string | undefined;
  /** The members of a schema's object. Each gets a column. */
  fields: string[];
  /** The names that a rerun reads its requests from, whether or not the sheet has them yet. */
  inputs: string[];
}

/**
 * Names the answers' columns. One of the user's is taken only if it is empty or `--column` names it. Otherwise the name
 * gets a number, as in `answer 2`.
 */
export function chooseColumns({ rows, header }: Grid, { column, fields, inputs }: Wish, earlier?: Earlier) {
  const names = [...rows[header]!];
  const taken = inputs.flatMap((input) => columnsNamed(names, input));
  const warnings: string[] = [];
  const choose = (wanted: string, field?: string): Column => {
    const before = earlier?.batch.columns.find((one) => one.field === field)?.name;
    const isFree = (name: string): boolean => {
      const [at] = columnsNamed(names, name);
      if (at === undefined) return !inputs.includes(name);
      if (taken.includes(at)) return false;
      return name === before || name === column || rows.slice(header + 1).every((row) => !row[at]?.trim());
    };
    let name = before ?? wanted;
    for (let number = 2; !isFree(name); number++) name = `${wanted} ${number}`;
    if (name !== (before ?? wanted)) warnings.push(`The column "${wanted}" is in use, so its answers go in "${name}".`);
    taken.push(columnsNamed(names, name)[0] ?? names.push(name) - 1);
    return { name, field };
  };
  const columns =
    fields.length > 0
      ? fields.map((field) => choose(column ? `${column} ${field}` : field, field))
      : [choose(column ?? 'answer')];
  return { columns, warnings };
}

/** Returns a test of whether a cell has an answer that the batch wrote while its row was known by other inputs. */
function outdatedTest(grid: Grid, rows: InputRow[], inputs: string[], earlier: Earlier) {
  const { batch, written } = earlier;
  const names = grid.rows[grid.header]!;
  const placesOf = (columns: string[]): string =>
    String(columns.flatMap((name) => columnsNamed(names, name)).toSorted((one, other) => one - other));
  const hasOldInputs = batch.inputs.every((name) => columnsNamed(names, name).length === 1);
  const wereRows =
    hasOldInputs && placesOf(batch.inputs) !== placesOf(inputs) ? inputRowsOf(grid, batch.inputs, batch.name) : rows;
  const formerMatches = new Map(wereRows.map(({ index, match }) => [index, match]));
  const seen = new Set([...earlier.rows.map(({ match }) => match), ...earlier.filled]);
  const present = new Set(formerMatches.values());
  // The answers of rows that are gone. A new row that has one of them is such a row, edited.
  const orphans = new Set(
    [...written].flatMap((mark) => {
      const [match, text] = mark.split(' ') as [string, string];
      return seen.has(match) && !present.has(match) ? text : [];
    }),
  );
  return (index: number, column: string, text: string): boolean => {
    const match = formerMatches.get(index) ?? '';
    const mark = cellMark(match, column, text);
    return written.has(mark) || (!seen.has(match) && orphans.has(mark.split(' ')[1]!));
  };
}

/**
 * Finds the rows that the user has filled in. An answer of ours beside inputs that have changed since is not theirs: it
 * is out of date, and is returned among the `inherited` marks so that it may be replaced.
 */
export function findFilled(grid: Grid, inputs: string[], columns: Column[], earlier?: Earlier) {
  const rows = inputRowsOf(grid, inputs, earlier?.batch.name ?? '');
  const isOutdated = earlier && outdatedTest(grid, rows, inputs, earlier);
  const positions = columns.map(({ name }) => columnsNamed(grid.rows[grid.header]!, name)[0] ?? -1);
  const inherited: string[] = [];
  const filled = rows.filter(({ index, match }) => {
    const areTheirs = columns.map(({ name }, at) => {
      const text = grid.rows[index]![positions[at]!] ?? '';
      const mark = cellMark(match, name, text);
      if (!text.trim() || earlier?.written.has(mark)) return false;
      if (!isOutdated?.(index, name, text)) return true;
      inherited.push(mark);
      return false;
    });
    return areTheirs.every(Boolean);
  });
  return { filled: new Set(filled.map(({ match }) => match)), inherited };
}
