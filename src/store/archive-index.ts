import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { parseJson } from '../base/json-lines.ts';
import { iso } from '../base/time.ts';

/** What the index has of one archived round or run. */
export interface Row {
  id: string;
  createdAt: number;
  /** When its retention began. */
  keptFrom: number;
  /** The long lists that it is in, such as that of a state or a label. Each is read a day at a time. */
  lists: string[];
  /** The names that find it and few others, such as its key or its panel. Each is read from one small file. */
  names: string[];
}

export type ListedRow = Omit<Row, 'names'>;
export type IndexHit = Pick<Row, 'id' | 'createdAt'>;

/** Spreads names over 256 folders or files. */
export const shardOf = (name: string): string => createHash('sha256').update(name).digest('hex').slice(0, 2);

const dayOf = (time: number): string => iso(time).slice(0, 10);

function stampOf(file: string): string {
  const { size, mtimeMs } = statSync(file);
  return `${size} ${mtimeMs}`;
}

/** The lines that contain `text`. No others are decoded, since a look-up by name wants one line of thousands. */
function linesWith(bytes: Buffer, text: string): string[] {
  const lines: string[] = [];
  for (let at = bytes.indexOf(text), end = 0; at !== -1; at = bytes.indexOf(text, end)) {
    end = bytes.indexOf('\n', at);
    if (end === -1) end = bytes.length;
    lines.push(bytes.toString('utf8', bytes.lastIndexOf('\n', at) + 1, end));
  }
  return lines;
}

/** Parses the lines that contain all of these strings. A line that a crash has torn is skipped. */
function readLines<Line>(file: string, ...strings: string[]): Line[] {
  if (!existsSync(file)) return [];
  const [first = '{', ...others] = strings.map((string) => JSON.stringify(string));
  return linesWith(readFileSync(file), first)
    .filter((line) => others.every((string) => line.includes(string)))
    .flatMap((line) => (parseJson(line) as Line | undefined) ?? []);
}

/** Each line begins with its line break, so that a torn line spoils no later one. */
const textOf = (lines: object[]): string => lines.map((line) => `\n${JSON.stringify(line)}`).join('');

function byFile<Line>(pairs: [file: string, line: Line][]): [string, Line[]][] {
  const files = new Map<string, Line[]>();
  for (const [file, line] of pairs) (files.get(file) ?? files.set(file, []).get(file)!).push(line);
  return [...files];
}

/** The archive's index, as JSON Lines: one file for each day, and 256 files of names. No row is held in memory. */
export class ArchiveIndex {
  private readonly tallies = new Map<string, { stamp: string; counts: Map<string, number> }>();
  private readonly idStarts = new Map<string, { stamp: string; starts: string[] }>();

  constructor(private readonly folder: string) {}

  async add(rows: Row[]): Promise<void> {
    const lines = rows.flatMap(({ names, ...row }): [string, object][] => [
      [this.dayFile(dayOf(row.createdAt)), row],
      ...names.map((name): [string, object] => [this.nameFile(name), { name, id: row.id, createdAt: row.createdAt }]),
    ]);
    const append = async ([file, added]: [string, object[]]): Promise<void> => {
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await appendFile(file, textOf(added), { flush: true });
    };
    await Promise.all(byFile(lines).map(append));
  }

  /** Removes rows from their days' files, and from the files of the `names` that are given. */
  async remove(rows: Pick<Row, 'id' | 'createdAt' | 'names'>[]): Promise<void> {
    const ids = new Set(rows.map(({ id }) => id));
    const files = rows.flatMap(({ createdAt, names }) => [
      this.dayFile(dayOf(createdAt)),
      ...names.map((name) => this.nameFile(name)),
    ]);
    for (const file of [...new Set(files)].filter((one) => existsSync(one)))
      await writeFileAtomic(file, textOf(readLines<IndexHit>(file).filter(({ id }) => !ids.has(id))));
  }

  /** The ids that have this name, in the order in which they were archived. */
  named(name: string): IndexHit[] {
    const lines = readLines<IndexHit & { name: string }>(this.nameFile(name), name).filter(
      (line) => line.name === name,
    );
    return [...new Map(lines.map(({ id, createdAt }) => [id, { id, createdAt }])).values()];
  }

  /** The rows that are in all of these lists, a day at a time, from the day of `until` back to that of `since`. */
  *listed(lists: string[], since = 0, until = Infinity): Generator<ListedRow[]> {
    for (const day of this.days().toReversed()) {
      if (Date.parse(day) > until) continue;
      if (day < dayOf(Math.max(0, since))) return;
      const rows = readLines<ListedRow>(this.dayFile(day), ...lists);
      yield rows.filter((row) => lists.every((list) => row.lists.includes(list)));
    }
  }

  /** The size of each of these lists. A day is read again only once its file has changed. */
  count(lists: string[]): number[] {
    const tallies = this.days().map((day) => this.tallyOf(this.dayFile(day)));
    return lists.map((list) => tallies.reduce((sum, counts) => sum + (counts.get(list) ?? 0), 0));
  }

  /** Each day, oldest first, with a stamp that changes whenever its rows do. */
  stamps(): Map<string, string> {
    return new Map(this.days().map((day) => [day, stampOf(this.dayFile(day))]));
  }

  rowsOn(day: string): ListedRow[] {
    return readLines(this.dayFile(day));
  }

  /** Up to `most` of the ids that start with `prefix`, from the newest day back. */
  async idsStartingWith(prefix: string, most: number): Promise<string[]> {
    const ids: string[] = [];
    for (const day of this.days().toReversed()) {
      const starts = await this.idStartsIn(this.dayFile(day));
      if (!starts.some((start) => prefix.startsWith(start) || start.startsWith(prefix))) continue;
      if (ids.push(...this.rowsOn(day).flatMap(({ id }) => (id.startsWith(prefix) ? id : []))) >= most) break;
    }
    return ids.slice(0, most);
  }

  /** The name of every list. */
  lists(): string[] {
    return [...new Set(this.days().flatMap((day) => [...this.tallyOf(this.dayFile(day)).keys()]))];
  }

  /** The first letters of a day's ids. A minted id starts with its time, so a day has few, and shares few with others. */
  private async idStartsIn(file: string): Promise<string[]> {
    const [stamp, known] = [stampOf(file), this.idStarts.get(file)];
    if (known?.stamp === stamp) return known.starts;
    const found = (await readFile(file, 'utf8')).matchAll(/\{"id":"((?:w_)?\w{1,4})/g);
    const starts = [...new Set([...found].map(([, start]) => start!))];
    this.idStarts.set(file, { stamp, starts });
    return starts;
  }

  private tallyOf(file: string): Map<string, number> {
    const [stamp, known] = [stampOf(file), this.tallies.get(file)];
    if (known?.stamp === stamp) return known.counts;
    const counts = new Map<string, number>();
    for (const { lists } of readLines<ListedRow>(file))
      for (const list of lists) counts.set(list, (counts.get(list) ?? 0) + 1);
    this.tallies.set(file, { stamp, counts });
    return counts;
  }

  private days(): string[] {
    const folder = join(this.folder, 'days');
    const names = existsSync(folder) ? readdirSync(folder) : [];
    return names.flatMap((name) => /^([\d-]{10})\.jsonl$/.exec(name)?.[1] ?? []).toSorted();
  }

  private dayFile(day: string): string {
    return join(this.folder, 'days', `${day}.jsonl`);
  }

  private nameFile(name: string): string {
    return join(this.folder, 'names', `${shardOf(name)}.jsonl`);
  }
}
