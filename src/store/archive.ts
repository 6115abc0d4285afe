import { existsSync, readFileSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import writeFileAtomic from 'write-file-atomic';
import { SurfError } from '../base/errors.ts';
import { parseJson } from '../base/json-lines.ts';
import { ArchiveIndex, shardOf, type Row } from './archive-index.ts';
import { flush } from '../home/blobs.ts';
import { sha256 } from '../base/files.ts';
import type { Paths } from '../home/paths.ts';

/** All that Redis has of one round or run. */
export interface RecordDump {
  id: string;
  /** Its hash: the record, the texts and the sorted sets that it is in. */
  fields: Record<string, string>;
  journal: string[];
  /** A run's steps, with the latest status of each. */
  nodes: Record<string, string>;
  /** A round's progress samples. The field's name is that of the stored files. */
  glimpses: string[];
  /** A round's position in its batch. */
  askedOrder: string | null;
}

async function writeDump(file: string, dump: RecordDump, fsync: boolean): Promise<void> {
  const text = JSON.stringify(dump);
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFileAtomic(file, `{"sha256":"${sha256(text)}","entry":${text}}\n`, { mode: 0o600, fsync });
}

/** Reads synchronously: thousands are read at a time, and would otherwise all be open at once. */
async function readDump(file: string, id: string): Promise<RecordDump | undefined> {
  if (!existsSync(file)) return undefined;
  const text = readFileSync(file, 'utf8');
  const stored = parseJson(text) as { sha256?: string; entry?: RecordDump } | undefined;
  if (stored?.entry && sha256(JSON.stringify(stored.entry)) === stored.sha256) return stored.entry;
  throw new SurfError('record_corrupt', `${file} has been damaged or altered.`, {
    details: { id },
    hint: `Its text may still be in the home's receipts/${id}. With a backup: surf delete ${id} && surf restore FILE`,
  });
}

const fileNameOf = (id: string): string => `${encodeURIComponent(id.toWellFormed())}.json`;

/**
 * The home's files of rounds and runs, one for each. `records/` has those that have left Redis. `copies/` has those
 * that have not, as each was at its start or its end, in case Redis loses them.
 */
export class Archive {
  readonly index: ArchiveIndex;
  private readonly copies: string;
  private readonly oneAtATime = pLimit(1);

  constructor(private readonly paths: Pick<Paths, 'archive'>) {
    this.index = new ArchiveIndex(paths.archive);
    this.copies = join(paths.archive, 'copies');
  }

  /** Runs one change of the archive at a time. That is lock enough, since only the daemon changes it. */
  exclusively<Result>(change: () => Promise<Result>): Promise<Result> {
    return this.oneAtATime(change);
  }

  has(id: string): boolean {
    return existsSync(this.fileOf(id));
  }

  read(id: string): Promise<RecordDump | undefined> {
    return readDump(this.fileOf(id), id);
  }

  /** Archives these dumps. They are flushed to disk when this returns. */
  async add(items: { dump: RecordDump; row: Row }[]): Promise<void> {
    const rows = items.map(({ row }) => row);
    await this.index.remove(rows.filter(({ id }) => this.has(id)));
    await Promise.all(items.map(({ dump }) => writeDump(this.fileOf(dump.id), dump, true)));
    await this.index.add(rows);
    const shards = new Set(rows.map(({ id }) => dirname(this.fileOf(id))));
    const folders = ['records', 'days', 'names', '.'].map((name) => join(this.paths.archive, name));
    await Promise.all([...shards, ...folders.filter((folder) => existsSync(folder))].map(flush));
    await Promise.all(rows.map(({ id }) => this.removeCopy(id)));
  }

  /** Rewrites an archived dump whose index row does not change. */
  replace(dump: RecordDump): Promise<void> {
    return writeDump(this.fileOf(dump.id), dump, true);
  }

  /** Turns dumps that are back in Redis into copies. Their names stay indexed, so a look-up under way finds them. */
  async release(rows: Row[]): Promise<void> {
    await this.index.remove(rows.map((row) => ({ ...row, names: [] })));
    await mkdir(this.copies, { recursive: true, mode: 0o700 });
    for (const { id } of rows) await rename(this.fileOf(id), this.copyOf(id));
  }

  /** Removes these ids' files, and the rows that are known of them. */
  async erase(ids: string[], rows: Row[]): Promise<void> {
    await this.index.remove(rows);
    await Promise.all(ids.flatMap((id) => [rm(this.fileOf(id), { force: true }), this.removeCopy(id)]));
  }

  /** Writes a copy without flushing it: Redis has just flushed the same data, and a command is waiting. */
  writeCopy(dump: RecordDump): Promise<void> {
    return writeDump(this.copyOf(dump.id), dump, false);
  }

  readCopy(id: string): Promise<RecordDump | undefined> {
    return readDump(this.copyOf(id), id);
  }

  async copiedIds(): Promise<string[]> {
    const names = await readdir(this.copies).catch(() => []);
    return names.filter((name) => name.endsWith('.json')).map((name) => decodeURIComponent(name.slice(0, -5)));
  }

  private removeCopy(id: string): Promise<void> {
    return rm(this.copyOf(id), { force: true });
  }

  private fileOf(id: string): string {
    return join(this.paths.archive, 'records', shardOf(id), fileNameOf(id));
  }

  private copyOf(id: string): string {
    return join(this.copies, fileNameOf(id));
  }
}
