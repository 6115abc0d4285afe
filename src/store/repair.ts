import { hasEnded, states } from '../../machines/round/state.ts';
import { runStates } from '../../machines/workflow/state.ts';
import { advance } from './advance.ts';
import type { Store } from './connection.ts';
import { reinstateEntry } from './entries.ts';
import { keys } from './keys.ts';
import { findRounds } from './records.ts';
import { controlRun, findRuns } from './runs.ts';

/*
 * A Redis that has lost confirmed writes, as when its append-only file is cut, may show a sent prompt as unsent. Every
 * write of this machine is held back (see `runScript`) until what Redis has is treated as if it came from a backup.
 */

/** The count that Redis should have, if it has a lower one. */
export async function missedCount(store: Store): Promise<number | undefined> {
  const { machine, writeCount } = store.home;
  const confirmed = writeCount?.read() ?? 0;
  return Number(await store.get(keys.writeCount(machine))) < confirmed ? confirmed : undefined;
}

async function reinstateCopies(store: Store): Promise<number> {
  const { archive, machine } = store.home;
  let reinstated = 0;
  for (const id of await archive.copiedIds()) {
    const entry = await archive.readCopy(id).catch(() => undefined);
    if (!entry) continue;
    reinstated += Number(await reinstateEntry(store, entry));
    // A round's copy has an ending only once its files are written, and they must not be written again.
    const { endedAt } = entry.fields;
    if (endedAt && endedAt === (await store.hget(keys.round(id), 'endedAt')))
      await store.zrem(keys.undelivered(machine), id);
  }
  return reinstated;
}

/** Redis may have gone back to before these were archived. */
async function reinstateArchived(store: Store, ids: string[]): Promise<void> {
  const { archive } = store.home;
  for (const id of ids.filter((one) => archive.has(one))) {
    const entry = await archive.read(id).catch(() => undefined);
    if (entry) await reinstateEntry(store, entry);
  }
}

async function liveIds(store: Store, sets: string[]): Promise<string[]> {
  const ids = await store.zunion(sets.length, ...sets);
  await reinstateArchived(store, ids);
  return ids;
}

async function distrustRounds(store: Store, profiles: string[]): Promise<number> {
  // A failed round may have been retried in the part that was lost.
  const open = states.filter((state) => !hasEnded(state) || state === 'failed');
  const ids = await liveIds(
    store,
    open.map((state) => keys.index('state', state)),
  );
  let waiting = 0;
  for (const { round } of await findRounds(store, ids)) {
    const { machine, profiles: named } = round.request;
    if (machine !== store.home.machine && !named.some((name) => profiles.includes(name))) continue;
    waiting += Number((await advance(store, round.id, { type: 'restored' })).round.step === 'needsHuman');
  }
  return waiting;
}

async function distrustRuns(store: Store): Promise<number> {
  const problem = { code: 'outcome_unknown', message: 'The run may have gone further than Redis remembers.' };
  const open = runStates.filter((state) => state !== 'completed' && state !== 'cancelled');
  let waiting = 0;
  for (const { run } of await findRuns(
    store,
    await liveIds(
      store,
      open.map((state) => keys.runs(state)),
    ),
  )) {
    if (run.machine !== store.home.machine) continue;
    waiting += Number((await controlRun(store, run.id, () => ({ type: 'doubted', problem }))).run.endedAt === null);
  }
  return waiting;
}

/**
 * `store` must be a connection whose writes are not held back. `profiles` are this machine's. Cut short, it can be done
 * again. Returns how many rounds and runs came back from the home's copies, and how many wait for a person.
 */
export async function repairLoss(store: Store, count: number, profiles: string[]) {
  const reinstated = await reinstateCopies(store);
  const waiting = (await distrustRounds(store, profiles)) + (await distrustRuns(store));
  await store.set(keys.writeCount(store.home.machine), count);
  return { reinstated, waiting };
}
