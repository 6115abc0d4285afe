import type { Batch, BatchRows } from '../../home/batch-files.ts';
import { columnsNamed } from '../../sheets/table.ts';
import { cellMark, type Grid, type InputRow } from './rows.ts';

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
      if (at === undefined) return true;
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

/**
 * Finds the rows that the user has filled in. An answer of ours beside inputs that have changed since is not theirs: it
 * is out of date, and is returned among the `inherited` marks so that it may be replaced.
 */
export function findFilled(grid: Grid, rows: InputRow[], columns: Column[], earlier?: Earlier) {
  const written = earlier?.written ?? new Set<string>();
  const seen = new Set([...(earlier?.rows.map(({ match }) => match) ?? []), ...(earlier?.filled ?? [])]);
  const present = new Set(rows.map(({ match }) => match));
  const orphans = new Set(
    [...written].flatMap((mark) => {
      const [match, text] = mark.split(' ') as [string, string];
      return seen.has(match) && !present.has(match) ? text : [];
    }),
  );
  const positions = columns.map(({ name }) => columnsNamed(grid.rows[grid.header]!, name)[0] ?? -1);
  const inherited: string[] = [];
  const filled = rows.filter(({ index, match }) => {
    const areTheirs = columns.map(({ name }, at) => {
      const text = grid.rows[index]![positions[at]!] ?? '';
      const mark = cellMark(match, name, text);
      if (!text.trim() || written.has(mark)) return false;
      const isOutdated = !seen.has(match) && orphans.has(mark.split(' ')[1]!);
      if (isOutdated) inherited.push(mark);
      return !isOutdated;
    });
    return areTheirs.every(Boolean);
  });
  return { filled: new Set(filled.map(({ match }) => match)), inherited };
}
