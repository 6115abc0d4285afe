import { randomUUID } from 'node:crypto';
import type { ControlEvent } from '../../machines/workflow/events.ts';
import { reduceRun } from '../../machines/workflow/machine.ts';
import type { Mark, Run } from '../../machines/workflow/record.ts';
import { runHasEnded, runStates, type RunState } from '../../machines/workflow/state.ts';
import { dueAt, tasksOf } from '../../machines/workflow/tasks.ts';
import { SurfError } from '../base/errors.ts';
import { iso } from '../base/time.ts';
import { isRunId } from '../contract/ids.ts';
import { parseJson } from '../base/json-lines.ts';
import type { RunStateChange } from '../contract/workflows/views.ts';
import { crashWindow } from '../base/crash-window.ts';
import {
  ifInRedis,
  membersOf,
  readFields,
  readJournalLines,
  readStored,
  recall,
  recallDuplicates,
  sizesOf,
} from './archive-read.ts';
import { runScript, storeTime, type Store } from './connection.ts';
import { pointsToNewer, type Creation } from './create.ts';
import { writeHomeCopy, pointersTo, type History } from './record-dumps.ts';
import { keys } from './keys.ts';
import { PAGE_SIZE, pagesOf, type Cursor } from './listing.ts';
import { parseRun, unreadable } from './migrate.ts';
import { publishWrite } from './event-bus.ts';
import { outboxWrite } from './outbox.ts';
import type { Indexes, Write } from './indexes.ts';
import { skipUnreadable } from './records.ts';

export interface LoadedRun {
  run: Run;
  revision: number;
}

export interface RunEntry {
  revision: number;
  at: number;
  event: string;
  state: RunState;
  marks: Mark[];
}

export const hasStepEnded = ({ status }: Pick<Mark, 'status'>): boolean =>
  ['done', 'skipped', 'caught', 'failed'].includes(status);

/** A run's sorted sets, which follow from its record as a round's do. A waiting run has these entries and no job. */
function indexesOfRun(run: Run): Indexes {
  const { machine, state, label, createdAt, endedAt } = run;
  const indexes: Indexes = { [keys.runs()]: createdAt, [keys.runs(state)]: createdAt };
  const due = dueAt(run);
  if (label !== null) indexes[keys.runs(`label:${label}`)] = createdAt;
  if (due !== null) indexes[keys.runsDue(machine)] = due;
  if (endedAt !== null) indexes[keys.runsEnded(machine)] = endedAt;
  if (!runHasEnded(state) && tasksOf(run, 'awaiting').length > 0) indexes[keys.runsAwaiting(machine)] = createdAt;
  return indexes;
}

/** All that one transition of a run writes. `before` is the run's previous state, unless it is new. */
export function runWrites(
  run: Run,
  event: string,
  marks: Mark[],
  revision: number,
  operation: string,
  before?: RunState,
): Write[] {
  const { id, machine, state, fingerprint, endedAt, updatedAt: at } = run;
  const fields = { record: JSON.stringify(run), revision, state, fingerprint, endedAt: endedAt ?? '' };
  const change: RunStateChange | undefined = state === before ? undefined : { id, revision, at: iso(at), event, state };
  const isNotable = before !== undefined && (state === 'needs_human' || runHasEnded(state));
  const latest = new Map(marks.map((mark) => [mark.node, mark]));
  return [
    ['HSET', keys.run(id), ...Object.entries(fields).flat().map(String)],
    ['RPUSH', keys.journal(id), JSON.stringify({ revision, at, event, state, marks, operation })],
    // The journal has the rest of each mark, at this revision.
    ...[...latest].map(([node, { status }]) => ['HSET', keys.runNodes(id), String(node), `${status} ${revision}`]),
    ...marks.filter(hasStepEnded).map(({ node }) => ['HINCRBY', keys.runNodes(id), `times ${node}`, '1']),
    ...(change && isNotable ? [outboxWrite(machine, change)] : []),
    publishWrite({ kind: 'run', run: id, machine, revision, state, change }),
  ];
}

/** Which runs with the same fingerprint a new run attaches to. It always attaches to one with the same key. */
export type AttachRule = 'none' | 'unfinished' | 'any';

async function insert(store: Store, run: Run, writes: Write[], duplicateSearch: object = {}) {
  const { id } = run;
  const change = {
    ...duplicateSearch,
    indexes: indexesOfRun(run),
    writes,
    byRequest: keys.byRequest(id),
    expiresAt: Number.MAX_SAFE_INTEGER,
  };
  crashWindow('before', 'run.started');
  const [creation, found] = await runScript<[Creation, string]>(store, 'create', id, change, '');
  crashWindow('after', 'run.started');
  if (creation === 'created') await writeHomeCopy(store, id);
  return { creation, id: found };
}

export async function createRun(store: Store, run: Run, attachesTo: AttachRule) {
  const { id, key, fingerprint } = run;
  const writes = [
    ...pointersTo(run).all.map((pointer) => ['SET', pointer, id]),
    ...runWrites(run, 'started', [], 1, id),
  ];
  const duplicate = key === null ? attachesTo !== 'none' && keys.byFingerprint(fingerprint) : keys.runByKey(key);
  const keyed = key !== null || attachesTo === 'any';
  await recallDuplicates(store, [id], (keyed && duplicate) || undefined);
  return insert(store, run, writes, {
    fingerprint,
    key: key === null ? undefined : keys.runByKey(key),
    keyed,
    duplicate,
    roundPrefix: keys.run(''),
  });
}

/** Stores a run from a backup. Its key and its fingerprint stay with a later run that has them. */
export async function reinstateRun(store: Store, run: Run, writes: Write[]) {
  const pointing = pointersTo(run).all.map(async (pointer) =>
    (await pointsToNewer(store, pointer, keys.runs(), run.createdAt)) ? [] : [['SET', pointer, run.id]],
  );
  return insert(store, run, [...(await Promise.all(pointing)).flat(), ...writes]);
}

export async function loadRun(store: Store, id: string): Promise<LoadedRun> {
  const [record, revision] = (isRunId(id) && (await readFields(store, id, 'record', 'revision'))) || [];
  if (!record) {
    const hint = isRunId(id) ? undefined : `For a round, see: surf status ${id}`;
    throw new SurfError('unknown_run', `There is no workflow run ${id}.`, { hint });
  }
  const parsed = parseRun(parseJson(record));
  if ('run' in parsed) return { run: parsed.run, revision: Number(revision) };
  throw unreadable(`The record of run ${id}`, parsed, { id });
}

/** Loads runs, and skips those that are missing or unreadable. */
export async function findRuns(store: Store, ids: string[]): Promise<LoadedRun[]> {
  const found = await Promise.all(ids.map((id) => loadRun(store, id).catch(skipUnreadable)));
  return found.filter((loaded) => loaded !== undefined);
}

/** Commits a transition. False if the run has changed since it was loaded. */
export async function commitRun(
  store: Store,
  { run: before, revision }: LoadedRun,
  run: Run,
  event: string,
  marks: Mark[],
): Promise<boolean> {
  const operation = randomUUID();
  const writes = runWrites(run, event, marks, revision + 1, operation, before.state);
  if (run.fingerprint !== before.fingerprint) writes.push(['SET', keys.byFingerprint(run.fingerprint), run.id]);
  const change = { revision, operation, journal: keys.journal(run.id), limits: [], indexes: indexesOfRun(run), writes };
  crashWindow('before', event);
  const outcome = await runScript(store, 'commit', run.id, change);
  crashWindow('after', event);
  if (outcome !== 'committed') return false;
  if (run.endedAt !== null && run.machine === store.home.machine) await writeHomeCopy(store, run.id, revision + 1);
  return true;
}

/** Applies the event that `choose` makes of the run as it stands. Returns the run, changed or not. */
export async function controlRun(
  store: Store,
  id: string,
  choose: (run: Run) => ControlEvent | Promise<ControlEvent>,
): Promise<LoadedRun> {
  for (;;) {
    const { run, revision } = await loadRun(store, id);
    const event = await choose(run);
    const reduction = reduceRun(run, { ...event, at: await storeTime(store) });
    if (!reduction) return { run, revision };
    if (await commitRun(store, { run, revision }, reduction.run, event.type, reduction.marks))
      return { run: reduction.run, revision: revision + 1 };
    // An ended run may have been read from the archive, and can be written only in Redis.
    if (run.endedAt !== null) await recall(store, id);
  }
}

/** Reads a run's journal. `from` and `to` count as in a Redis list: entry 0 is revision 1. */
export async function readRunJournal(store: Store, id: string, from: number, to: number): Promise<RunEntry[]> {
  return (await readJournalLines(store, id, from, to)).map((entry) => JSON.parse(entry) as RunEntry);
}

async function readNodeFields(store: Store, id: string): Promise<Record<string, string>> {
  const fromRedis = () => ifInRedis(store, id, store.hgetall(keys.runNodes(id)));
  return (await readStored(store, id, fromRedis, ({ nodes }) => nodes)) ?? {};
}

/** A run's journal and node statuses, unparsed, for a backup. */
export async function readRunHistory(store: Store, id: string, revision: number): Promise<History> {
  return {
    journal: await readJournalLines(store, id, 0, revision - 1),
    nodes: await readNodeFields(store, id),
  };
}

export async function readRunNodes(store: Store, id: string) {
  const fields = await readNodeFields(store, id);
  return (node: number) => {
    const [status, revision] = fields[node]?.split(' ') ?? [];
    return {
      status: status as Mark['status'] | undefined,
      revision: Number(revision),
      times: Number(fields[`times ${node}`] ?? 0),
    };
  };
}

/** Every run's id, oldest first, including those whose records cannot be read. */
export const allRunIds = (store: Store): Promise<string[]> => membersOf(store, keys.runs());

/** The runs that match, newest first. */
export async function listRuns(
  store: Store,
  { state, label }: { state?: string; label?: string },
  limit = Infinity,
  cursor?: Cursor,
): Promise<LoadedRun[]> {
  const sets = [keys.runs(state), ...(label === undefined ? [] : [keys.runs(`label:${label}`)])];
  const found: LoadedRun[] = [];
  for await (const ids of pagesOf(store, sets, 0, Math.min(limit, PAGE_SIZE), cursor)) {
    const matches = ({ run }: LoadedRun): boolean =>
      (state ?? run.state) === run.state && (label ?? run.label) === run.label;
    found.push(...(await findRuns(store, ids)).filter(matches));
    if (found.length >= limit) break;
  }
  return found.slice(0, limit);
}

export const countRuns = (store: Store): Promise<Record<string, number>> =>
  sizesOf(store, Object.fromEntries(runStates.map((state) => [state, keys.runs(state)])));

/** The runs that need the runner now, and how long it is until another does. */
export async function dueRuns(store: Store, machine: string): Promise<{ ids: string[]; nextInMs: number }> {
  const [now, key] = [await storeTime(store), keys.runsDue(machine)];
  const [ids, [, next]] = await Promise.all([
    store.zrangebyscore(key, '-inf', now),
    store.zrangebyscore(key, `(${now}`, '+inf', 'WITHSCORES', 'LIMIT', 0, 1),
  ]);
  return { ids, nextInMs: Number(next ?? Infinity) - now };
}

/** Counts the runs that are in a step, or about to be. */
export async function countBusyRuns(store: Store, machine: string): Promise<number> {
  return (await findRuns(store, (await dueRuns(store, machine)).ids)).length;
}

export const awaitingRuns = (store: Store, machine: string): Promise<string[]> =>
  store.zrange(keys.runsAwaiting(machine), '0', '-1');
