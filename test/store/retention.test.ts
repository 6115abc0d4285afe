import { expect } from 'vitest';
import type { Store } from '../../src/store/connection.ts';
import { deleteRound } from '../../src/store/deletion.ts';
import { markFilesWritten, roundsOwingFiles } from '../../src/store/owed-files.ts';
import type { Presence } from '../../src/store/machines.ts';
import { keys } from '../../src/store/keys.ts';
import { loadRound } from '../../src/store/records.ts';
import { abandonedRounds, expiredRounds } from '../../src/store/retention.ts';
import { pathTo } from '../machine/rounds.ts';
import { interpose, MACHINE, test } from './fixtures.ts';

const DAY_MS = 86_400_000;
const retry = { type: 'retry' } as const;

const writeFiles = async (store: Store, id: string): Promise<void> =>
  markFilesWritten(store, await loadRound(store, id));
const expired = async (store: Store, keepMs = 0, limit = 10): Promise<string[]> =>
  (await expiredRounds(store, MACHINE, keepMs, limit)).map(({ round }) => round.id);

test('a round expires once it has ended, been delivered and been kept long enough', async ({ rounds, store }) => {
  await rounds.add('delivered', pathTo.captured);
  await rounds.add('undelivered', pathTo.captured);
  await rounds.add('parked', pathTo.needsHuman);
  await rounds.add('theirs', pathTo.captured, { machine: 'laptop' });
  await writeFiles(store, 'delivered');
  await writeFiles(store, 'theirs');

  expect(await expired(store, DAY_MS)).toEqual([]);
  expect(await expired(store)).toEqual(['delivered']);
});

test("a vanished machine's rounds expire by its own retention, but for those whose files it is owed", async ({
  rounds,
  store,
}) => {
  for (const [name, silentDays, retentionMs] of [
    ['gone', 31, 0],
    ['away', 29, 0],
    ['hoarder', 31, DAY_MS],
    ['unasked', 31, 0],
  ] as const) {
    const presence: Presence = {
      name,
      version: '1.0.0',
      seenAt: Date.now() - silentDays * DAY_MS,
      goodForMs: 12_000,
      draining: false,
      workerPid: null,
      retentionMs,
      hasRetention: name !== 'unasked',
      limits: { slots: 3, hour: 0, day: 0 },
      profiles: [],
    };
    await store.hset(keys.machines, name, JSON.stringify(presence));
    await rounds.add(name, pathTo.captured, { machine: name });
    await writeFiles(store, name);
  }
  await rounds.add('owed', pathTo.captured, { machine: 'gone' });

  expect((await abandonedRounds(store, 10)).map(({ round }) => round.id)).toEqual(['gone']);
});

test('undelivered rounds do not crowd out those that may go', async ({ rounds, store }) => {
  for (const id of ['r1', 'r2', 'r3']) await rounds.add(id, pathTo.cancelled);
  await writeFiles(store, 'r3');

  expect(await expired(store, 0, 1)).toEqual(['r3']);
});

test.for([
  ['is running again', [retry]],
  ['has ended anew', [retry, ...pathTo.captured]],
] as const)('a round that %s by the time it is loaded does not expire', async ([, events], { rounds, store }) => {
  await rounds.add('r1', pathTo.failed);
  await writeFiles(store, 'r1');
  interpose(store, 'surf_load', (send) => rounds.play('r1', ...events).then(send));

  expect(await expired(store)).toEqual([]);
});

test('a round that is retried after it was found expired is not deleted', async ({ rounds, store }) => {
  await rounds.add('r1', pathTo.failed);
  const found = await loadRound(store, 'r1');
  await rounds.play('r1', retry);

  expect(await deleteRound(store, found)).toBe(false);
  expect((await rounds.read('r1')).step).toBe('queued');
});

test('the delivery of an earlier ending does not count for the next', async ({ rounds, store }) => {
  await rounds.add('r1', pathTo.failed);
  const failed = await loadRound(store, 'r1');
  await rounds.play('r1', retry, ...pathTo.captured);
  await markFilesWritten(store, failed);

  expect(await roundsOwingFiles(store, MACHINE)).toEqual(['r1']);
});

test('deleting a round leaves a later one with the same prompt to be attached to', async ({ rounds, store }) => {
  const same = { fingerprint: 'same' };
  await rounds.add('r1', pathTo.failed, same);
  await rounds.add('r2', [], same);
  await deleteRound(store, await loadRound(store, 'r1'));

  expect(await rounds.dispatch('r3', same)).toEqual({ creation: 'attached', id: 'r2' });
});

test("a panel's rounds expire together, and meanwhile crowd out no other", async ({ rounds, store }) => {
  const panel = { id: 'p_r1', sites: ['chatgpt', 'claude'], quorum: 1, judge: null, output: null };
  await rounds.add('r1', pathTo.captured, { panel });
  await rounds.add('r1m2', [], { panel, provider: 'claude' });
  await rounds.add('r2', pathTo.cancelled);
  for (const id of ['r1', 'r2']) await writeFiles(store, id);

  await expect.poll(() => expired(store, 0, 1)).toEqual(['r2']);
  await rounds.play('r1m2', { type: 'cancel' });
  expect(await expired(store)).toEqual(['r2']);
  await writeFiles(store, 'r1m2');
  expect((await expired(store)).toSorted()).toEqual(['r1', 'r1m2', 'r2']);
});

test.for([{ continues: true }, { firstId: 'r1' }])(
  'a round with %j outlasts each round that would queue it again',
  async (modes, { rounds, store }) => {
    await rounds.add('r1', pathTo.failed);
    await rounds.add('r1c', pathTo.cancelled, { parentId: 'r1', modes });
    await rounds.add('r1cc', pathTo.cancelled, { parentId: 'r1c', modes });
    await rounds.add('r2', pathTo.cancelled, { parentId: 'r1' });
    for (const id of ['r1c', 'r1cc', 'r2']) await writeFiles(store, id);

    expect(await expired(store)).toEqual(['r2']);
    await writeFiles(store, 'r1');
    expect((await expired(store)).toSorted()).toEqual(['r1', 'r1c', 'r1cc', 'r2']);
  },
);

test("a batch's rounds are kept until its last has expired, but not for a later batch with its label", async ({
  rounds,
  store,
}) => {
  const label = 'nightly';
  await rounds.add('yesterday', pathTo.cancelled, { label, key: 'k0', createdAt: Date.now() - DAY_MS });
  await rounds.add('unkeyed', pathTo.cancelled, { label });
  await rounds.add('first', pathTo.captured, { label, key: 'k1' });
  await rounds.add('last', [], { label, key: 'k2' });
  for (const id of ['yesterday', 'unkeyed', 'first']) await writeFiles(store, id);

  expect((await expired(store)).toSorted()).toEqual(['unkeyed', 'yesterday']);
  await rounds.play('last', { type: 'cancel' });
  expect(await expired(store)).toContain('first');
});
