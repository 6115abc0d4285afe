import { SurfError } from '../../base/errors.ts';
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

const SHOWN_LINES = 10;

/** Whether a text is so short that a person may well type the same for another row. */
const isLabel = (text: string): boolean => text.length <= 40 && text.trim().split(/\s+/).length <= 3;

/** Whose a cell is: the batch's and out of date, the user's, or either. */
type Author = 'batch' | 'user' | 'unknown';

/** For each of these rows that is not in `kept`, the nearest one above it that is. */
function anchorsOf(matches: string[], kept: (match: string) => boolean): Map<string, string> {
  let anchor = '';
  return new Map(matches.flatMap((match) => (kept(match) ? ((anchor = match), []) : [[match, anchor] as const])));
}

/** Returns a function that says who wrote a cell which the batch has not written beside these inputs. */
function authorTest(grid: Grid, rows: InputRow[], inputs: string[], earlier: Earlier) {
  const { batch, written } = earlier;
  const names = grid.rows[grid.header]!;
  const placesOf = (columns: string[]): string =>
    String(columns.flatMap((name) => columnsNamed(names, name)).toSorted((one, other) => one - other));
  const hasOldInputs = batch.inputs.every((name) => columnsNamed(names, name).length === 1);
  const wereRows =
    hasOldInputs && placesOf(batch.inputs) !== placesOf(inputs) ? inputRowsOf(grid, batch.inputs, batch.name) : rows;
  const formerMatches = new Map(wereRows.map(({ index, match }) => [index, match]));
  const asked = new Set(earlier.rows.map(({ match }) => match));
  const seen = new Set([...asked, ...earlier.filled]);
  const present = new Set(formerMatches.values());
  const isKept = (match: string): boolean => asked.has(match) && present.has(match);
  const [wasBelow, isBelow] = [anchorsOf([...asked], isKept), anchorsOf([...present], isKept)];
  const lastKept = [...present].findLast(isKept) ?? '';
  // The answers of rows that are gone, each with the places that those had.
  const orphans = new Map<string, Set<string | undefined>>();
  const uses = new Map<string, number>();
  for (const mark of written) {
    const [match, text] = mark.split(' ') as [string, string];
    uses.set(text, (uses.get(text) ?? 0) + 1);
    if (seen.has(match) && !present.has(match))
      orphans.set(text, (orphans.get(text) ?? new Set()).add(wasBelow.get(match)));
  }
  return (index: number, column: string, text: string): Author => {
    const match = formerMatches.get(index) ?? '';
    const mark = cellMark(match, column, text);
    if (written.has(mark)) return 'batch';
    const digest = mark.split(' ')[1]!;
    const places = seen.has(match) ? undefined : orphans.get(digest);
    if (!places) return 'user';
    if (!isLabel(text) && uses.get(digest) === 1) return 'batch';
    // An edited row is where the old one was, and an added row is at the end. Both may be so, or neither.
    const [isInPlace, isAtEnd] = [places.has(isBelow.get(match)), isBelow.get(match) === lastKept];
    return isInPlace === isAtEnd ? 'unknown' : isInPlace ? 'batch' : 'user';
  };
}

function unknownAuthors(grid: Grid, rows: InputRow[], name: string): SurfError {
  const lines = rows.slice(0, SHOWN_LINES).map(({ index }) => grid.lineOf(index));
  const where = `${name}, line ${lines.join(', ')}${rows.length > SHOWN_LINES ? ' and more' : ''}`;
  const what = 'this row is new or edited, and has the answer of one that is gone, which you may have typed again';
  return new SurfError('bad_usage', `${where}: ${what}. Nothing was queued.`, {
    hint: 'If that answer is out of date, empty its cell. If it is your own, run the command once without that row.',
  });
}

/**
 * Finds the rows that the user has filled in. An answer of ours beside inputs that have changed since is not theirs: it
 * is out of date, and is returned among the `inherited` marks so that it may be replaced. One that may be either is refused.
 */
export function findFilled(grid: Grid, inputs: string[], columns: Column[], earlier?: Earlier) {
  const rows = inputRowsOf(grid, inputs, earlier?.batch.name ?? '');
  const authorOf = earlier && authorTest(grid, rows, inputs, earlier);
  const positions = columns.map(({ name }) => columnsNamed(grid.rows[grid.header]!, name)[0] ?? -1);
  const inherited: string[] = [];
  const doubtful: InputRow[] = [];
  const filled = rows.filter((row) => {
    const cells = columns.map(({ name }, at) => {
      const text = grid.rows[row.index]![positions[at]!] ?? '';
      const mark = cellMark(row.match, name, text);
      const isOpen = !text.trim() || earlier?.written.has(mark);
      return { mark, author: isOpen ? undefined : (authorOf?.(row.index, name, text) ?? 'user') };
    });
    // One cell that is plainly the batch's shows that the row is an edited one.
    const isEdited = cells.some(({ author }) => author === 'batch');
    if (!isEdited && cells.some(({ author }) => author === 'unknown')) doubtful.push(row);
    inherited.push(...cells.flatMap(({ mark, author }) => (author === 'batch' || author === 'unknown' ? mark : [])));
    return cells.every(({ author }) => author === 'user');
  });
  if (doubtful.length > 0) throw unknownAuthors(grid, doubtful, earlier!.batch.output ?? earlier!.batch.name);
  return { filled: new Set(filled.map(({ match }) => match)), inherited };
}
