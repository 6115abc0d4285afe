import { hasEnded, states } from '../../machines/round/state.ts';
import { runStates } from '../../machines/workflow/state.ts';
import { isRunId } from '../contract/ids.ts';
import type { RecordDump } from './archive.ts';
import { advance } from './advance.ts';
import { unionOf, type Store } from './connection.ts';
import { pointsToNewer } from './create.ts';
import { pointersTo, recordIn, reinstateDump } from './record-dumps.ts';
import { keys } from './keys.ts';
import { readRounds } from './records.ts';
import { controlRun, findRuns } from './runs.ts';

/*
 * A Redis that has lost confirmed writes, as when its append-only file is cut, may show a sent prompt as unsent. Every
 * write of this machine is held back (see `runScript`) until what Redis has is treated as if it came from a backup.
 */

/** The write count that Redis should have, if it has a lower one and so has lost writes. */
export async function missedCount(store: Store): Promise<number | undefined> {
  const { machine, writeCount } = store.home;
  const confirmed = writeCount?.read() ?? 0;
  return Number(await store.get(keys.writeCount(machine))) < confirmed ? confirmed : undefined;
}

/** Puts a dump from the home back into Redis. False if it is damaged or deleted, or if Redis did not lack it. */
async function reinstateFromHome(store: Store, reading: Promise<RecordDump | undefined>): Promise<boolean> {
  const { machine } = store.home;
  const dump = await reading.catch(() => undefined);
  if (!dump || (await store.sismember(keys.deleted(machine), dump.id))) return false;
  const { id, fields } = dump;
  const wasLacking = await reinstateDump(store, dump);
  // The home has a round's ending only once its files are written, and they must not be written again.
  if (fields.endedAt && fields.endedAt === (await store.hget(keys.round(id), 'endedAt')))
    await store.zrem(keys.owingFiles(machine), id);
  // The same command, run again, must find the latest round or run that it made.
  const record = recordIn(dump);
  for (const pointer of record?.endedAt === null ? pointersTo(record).all : []) {
    if (!(await pointsToNewer(store, pointer, isRunId(id) ? keys.runs() : keys.all, record!.createdAt)))
      await store.set(pointer, id);
  }
  return wasLacking;
}

const openRoundSets = states
  // A failed round may have been retried in the part that was lost.
  .filter((state) => !hasEnded(state) || state === 'failed')
  .map((state) => keys.index('state', state));
const openRunSets = runStates
  .filter((state) => state !== 'completed' && state !== 'cancelled')
  .map((state) => keys.runs(state));

const idsIn = async (store: Store, sets: string[]): Promise<string[]> => (await unionOf(store, sets)).map(([id]) => id);

async function distrustRounds(store: Store, profiles: string[]): Promise<number> {
  let waiting = 0;
  for (const round of await readRounds(store, await idsIn(store, openRoundSets))) {
    const { machine, profiles: named } = round.request;
    if (machine !== store.home.machine && !named.some((name) => profiles.includes(name))) continue;
    waiting += Number((await advance(store, round.id, { type: 'restored' })).round.step === 'needsHuman');
  }
  return waiting;
}

async function distrustRuns(store: Store): Promise<number> {
  const problem = { code: 'outcome_unknown', message: 'The run may have gone further than Redis remembers.' };
  let waiting = 0;
  for (const { run } of await findRuns(store, await idsIn(store, openRunSets))) {
    if (run.machine !== store.home.machine) continue;
    waiting += Number((await controlRun(store, run.id, () => ({ type: 'doubted', problem }))).run.endedAt === null);
  }
  return waiting;
}

/**
 * Repairs a loss of writes, and counts the records that came back from the home and those that now need a person. It is
 * safe to repeat. `store` must be a connection whose writes are not held back. `profiles` are this machine's.
 */
export async function repairLoss(store: Store, count: number, profiles: string[]) {
  const { archive, machine } = store.home;
  let reinstated = 0;
  for (const id of await archive.copiedIds())
    reinstated += Number(await reinstateFromHome(store, archive.readCopy(id)));
  // Redis may have gone back to before an archived record ended.
  for (const id of await idsIn(store, [...openRoundSets, ...openRunSets, keys.owingFiles(machine)]))
    await reinstateFromHome(store, archive.read(id));
  const waiting = (await distrustRounds(store, profiles)) + (await distrustRuns(store));
  await store.set(keys.writeCount(machine), count);
  return { reinstated, waiting };
}
