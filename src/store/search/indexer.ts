import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { isRunId } from '../../contract/ids.ts';
import type { Store } from '../connection.ts';
import { keys } from '../keys.ts';
import { parseRecordOf } from '../migrate.ts';
import { skipUnreadable } from '../records.ts';
import { oldestFirst } from '../threads.ts';
import type { Database } from './database.ts';
import { erase, put, type Document } from './write.ts';

const BATCH_SIZE = 200;
/** Erasing a round takes about as long as indexing this many. */
const ERASE_COST = 20;
const FIELDS = ['record', 'revision', 'prompt', 'answer'];

/** Reads a round from Redis or this home's archive. Unlike `loadRound` it never writes: only the daemon's thread may. */
export async function readDocument(store: Store, id: string): Promise<Document | undefined> {
  const live = await store.hmget(keys.round(id), ...FIELDS);
  return live[0] ? documentOf(id, live) : readArchived(store, id);
}

async function readArchived({ home }: Store, id: string): Promise<Document | undefined> {
  const fields = (await home.archive.read(id).catch(skipUnreadable))?.fields;
  return (
    fields &&
    documentOf(
      id,
      FIELDS.map((name) => fields[name] ?? null),
    )
  );
}

function documentOf(id: string, [record, revision, prompt, answer]: (string | null)[]): Document | undefined {
  const parsed = parseRecordOf(id, record ?? '');
  if ('flaw' in parsed) return undefined;
  const { round } = parsed;
  return {
    round,
    revision: Number(revision),
    prompt: prompt?.slice(round.request.transcript?.chars) ?? '',
    answer: answer ?? '',
  };
}

/**
 * Keeps the index equal to the store, by comparing the two. It follows no events, so nothing can be missed, whatever
 * has crashed, been restored or been done by another machine.
 */
export class Indexer {
  /** What the store was like when the index last matched it. */
  private matched: string | undefined;
  /** Changes take turns, so that a round that is erased between its reading and its writing does not come back. */
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly db: Database,
    private readonly store: Store,
  ) {}

  /** Indexes what is new or has changed, and erases what has gone. */
  async update(): Promise<void> {
    const { db, store } = this;
    if (!db.exists) this.discard();
    const { machine, isShared } = store.home;
    const state = (await Promise.all([store.get(keys.writeCount(machine)), store.zcard(keys.all)])).join();
    if (state === this.matched && !isShared) return;
    this.matched = state;
    await this.compare().catch((error: unknown) => {
      this.matched = undefined;
      throw error;
    });
    // The index was discarded on the way.
    if (this.matched === undefined) await this.update();
  }

  private async compare(): Promise<void> {
    const { db, store } = this;
    // Redis first: a round that leaves it meanwhile is in the archive by then.
    const live = await store.zrange(keys.all, '0', '-1');
    const stamps = store.home.archive.index.stamps();
    const known = new Map(
      db.all<{ day: string; stamp: string }>('SELECT * FROM days').map((row) => [row.day, row.stamp]),
    );
    for (const day of new Set([...stamps.keys(), ...known.keys()]))
      if (stamps.get(day) !== known.get(day)) await this.updateDay(day, stamps.get(day));
    await this.updateLive(live);
  }

  /** Erases rounds, of `total` that are to go. If those are many, it is quicker to build the whole index again. */
  forget(ids: string[], total = ids.length): Promise<void> {
    return this.inTurn(() => {
      if (ids.length === 0 || !this.db.exists) return;
      const [size] = this.db.column<number>('SELECT count(*) FROM rounds');
      if (total * ERASE_COST > size!) this.discard();
      else erase(this.db, ids);
    });
  }

  discard(): void {
    this.db.remove();
    this.matched = undefined;
  }

  private async updateDay(day: string, stamp: string | undefined): Promise<void> {
    const { db, store } = this;
    const rows = store.home.archive.index.rowsOn(day).filter(({ id }) => !isRunId(id));
    const listed = new Set(rows.toSorted((one, other) => one.createdAt - other.createdAt).map(({ id }) => id));
    const known = new Set(db.column<string>('SELECT id FROM rounds WHERE day = ?', day));
    // One that has left the archive is in Redis again, or has gone.
    for (const id of known) if (!listed.has(id)) db.all('UPDATE rounds SET day = NULL WHERE id = ?', id);
    await this.index(
      [...listed].filter((id) => !known.has(id)),
      day,
    );
    if (stamp === undefined) db.all('DELETE FROM days WHERE day = ?', day);
    else if (this.matched !== undefined) db.all('REPLACE INTO days VALUES (?, ?)', day, stamp);
  }

  private async updateLive(live: string[]): Promise<void> {
    type Row = { id: string; revision: number; state: string };
    const rows = this.db.all<Row>('SELECT id, revision, state FROM rounds WHERE day IS NULL');
    const [stored, known] = [new Set(live), new Set(rows.map(({ id }) => id))];
    await this.forget([...known].filter((id) => !stored.has(id)));
    // A captured round never changes.
    const open = rows.filter(({ id, state }) => state !== 'captured' && stored.has(id));
    const revisions = await Promise.all(open.map(({ id }) => this.store.hget(keys.round(id), 'revision')));
    const changed = open.filter(({ revision }, at) => revision !== Number(revisions[at])).map(({ id }) => id);
    await this.index([...changed, ...live.filter((id) => !known.has(id))], null);
  }

  private async index(ids: string[], day: string | null): Promise<void> {
    const read = day === null ? readDocument : readArchived;
    for (let at = 0; at < ids.length; at += BATCH_SIZE) {
      await this.inTurn(async () => {
        const found = await Promise.all(ids.slice(at, at + BATCH_SIZE).map((id) => read(this.store, id)));
        const documents = found.filter((one) => one !== undefined).toSorted((a, b) => oldestFirst(a.round, b.round));
        this.db.transaction(() => documents.forEach((document) => put(this.db, document, day)));
      });
      // Lets a deletion in.
      await nextTurn();
    }
  }
}
