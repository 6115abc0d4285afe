import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { shardOf } from '../../src/store/archive-index.ts';
import { archiveOld } from '../../src/store/archive-write.ts';
import { isBlobUsed } from '../../src/store/blobs.ts';
import { readBudgets } from '../../src/store/budgets.ts';
import type { Store } from '../../src/store/connection.ts';
import { deleteRound, deleteUnreadable, eraseDeleted } from '../../src/store/deletion.ts';
import { markFilesWritten } from '../../src/store/owed-files.ts';
import { readJournal } from '../../src/store/journal.ts';
import { keys } from '../../src/store/keys.ts';
import { scanRounds, type Criteria, type Cursor } from '../../src/store/listing.ts';
import { loadRound, markCollected, readText } from '../../src/store/records.ts';
import { expireInArchive, expireInRedis } from '../../src/store/retention.ts';
import { countRounds } from '../../src/store/statistics.ts';
import { pathTo } from '../machine/rounds.ts';
import { storedText } from '../support/stored-files.ts';
import { ACCOUNT, connect, interpose, PROMPT, Rounds, test } from './fixtures.ts';

const DAY_MS = 86_400_000;

test.beforeEach(({ store }) => void (store.home.isShared = false));

async function archive(store: Store, ...ids: string[]): Promise<number> {
  for (const id of ids) {
    await markFilesWritten(store, await loadRound(store, id));
    await markCollected(store, await loadRound(store, id));
  }
  return archiveOld(store, 0);
}

async function listed(store: Store, criteria: Criteria = {}, since = 0, size = 200, cursor?: Cursor) {
  const ids: string[] = [];
  for await (const page of scanRounds(store, criteria, since, size, cursor)) ids.push(...page.map(({ id }) => id));
  return ids;
}

test('an archived round reads as it did, leaves Redis, and keeps its files and its share of the budget', async ({
  rounds,
  store,
}) => {
  const file = { name: 'a.txt', hash: 'c'.repeat(64), bytes: 1, type: 'text/plain' };
  const round = await rounds.add('r1', pathTo.captured, { key: 'k', label: 'l', attachments: [file] });
  const [journal, counts] = [await readJournal(store, 'r1'), await countRounds(store)];

  expect(await archive(store, 'r1')).toBe(1);

  expect(await store.exists(keys.round('r1'), keys.journal('r1'), keys.byKey('k'))).toBe(0);
  expect(await rounds.setsWith('r1')).toEqual([keys.spent(ACCOUNT)]);
  expect(await rounds.read('r1')).toEqual(round);
  expect([await readText(store, 'r1', 'prompt'), await readJournal(store, 'r1')]).toEqual([PROMPT, journal]);
  expect(await countRounds(store)).toEqual(counts);
  expect(await isBlobUsed(store, file.hash)).toBe(true);
  expect(await readBudgets(store, [ACCOUNT], { slots: 1, hour: 5, day: 0 }, Date.now())).toMatchObject([{ used: 1 }]);
});

test('its key and its id are still taken', async ({ rounds, store }) => {
  for (const id of ['r1', 'r2', 'r3']) await rounds.add(id, pathTo.cancelled, { key: id });
  await archive(store, 'r1', 'r2', 'r3');

  expect(await rounds.dispatch('r4', { key: 'r1', fingerprint: 'r1' })).toEqual({ creation: 'attached', id: 'r1' });
  expect(await rounds.dispatch('r5', { key: 'r2' })).toEqual({ creation: 'conflict', id: 'r2' });
  expect(await rounds.dispatch('r3', { key: 'r3' })).toEqual({ creation: 'repeated', id: 'r3' });
  expect(await countRounds(store)).toMatchObject({ cancelled: 3, queued: 0 });
});

test('a round is not archived between the look for its key and the dispatch', async ({ rounds, store }) => {
  await rounds.add('r1', pathTo.cancelled, { key: 'k' });
  interpose(store, 'surf_create', (send) => archive(store, 'r1').then(send));

  expect(await rounds.dispatch('r2', { key: 'k', fingerprint: 'r1' })).toEqual({ creation: 'attached', id: 'r1' });
});

test.for(['after', 'during'])(
  'a round can be retried %s its move, and is counted once',
  async (when, { rounds, store }) => {
    await rounds.add('r1', pathTo.failed);
    const retry = () => rounds.play('r1', { type: 'retry' });
    if (when === 'during') interpose(store, 'surf_remove', (send) => retry().then(send));
    await archive(store, 'r1');
    if (when === 'after') await retry();

    expect((await rounds.read('r1')).step).toBe('queued');
    expect(await countRounds(store)).toMatchObject({ queued: 1, failed: 0 });
  },
);

test('a round stays in Redis while its files are owed, or a rerun would attach to it', async ({ rounds, store }) => {
  await rounds.add('owed', pathTo.failed);
  await rounds.add('uncollected', pathTo.captured);
  await markFilesWritten(store, await loadRound(store, 'uncollected'));

  expect(await archiveOld(store, 0)).toBe(0);
});

test('a listing is the same whichever rounds are archived', async ({ redis }) => {
  const time = fc.nat(8).map((step) => (step * DAY_MS) / 3);
  const label = fc.constantFrom('a', 'b"\n');
  const given = fc.array(fc.record({ createdAt: time, label, isArchived: fc.boolean() }), { maxLength: 10 });
  const query = fc.tuple(fc.option(label, { nil: undefined }), time, fc.integer({ min: 1, max: 4 }), time, fc.nat(9));
  const property = fc.asyncProperty(given, fc.array(query, { minLength: 8 }), async (all, queries) => {
    using store = connect(redis.url);
    await store.flushall();
    const named = all.map((one, at) => ({ ...one, id: `r${at}` }));
    for (const { id, isArchived: _, ...request } of named) await new Rounds(store).add(id, pathTo.cancelled, request);
    const listings = () =>
      Promise.all(
        queries.flatMap(([wanted, since, size, createdAt, at]) => [
          listed(store, { label: wanted }, 0, size),
          listed(store, { label: wanted }, since, size, { createdAt, id: `r${at}` }),
        ]),
      );
    const before = await listings();
    const moved = named.filter(({ isArchived }) => isArchived).map(({ id }) => id);
    expect(await archive(store, ...moved)).toBe(moved.length);
    expect(await listings()).toEqual(before);
  });
  await fc.assert(property, { seed: 17, numRuns: 15 });
});

test('a torn line in the index hides no round, and an altered file is refused', async ({ rounds, store }) => {
  const folder = store.home.paths.archive;
  for (const id of ['r1', 'r2']) await rounds.add(id, pathTo.cancelled);
  await archive(store, 'r1');
  appendFileSync(join(folder, 'days', readdirSync(join(folder, 'days'))[0]!), '\n{"id":"r9","crea');
  await archive(store, 'r2');
  expect(await listed(store)).toEqual(['r2', 'r1']);

  const file = join(folder, 'records', shardOf('r1'), 'r1.json');
  writeFileSync(file, readFileSync(file, 'utf8').replace(PROMPT, 'Name a square.'));
  await expect(rounds.read('r1')).rejects.toMatchObject({ failure: { code: 'record_corrupt' } });
});

test('only a retention that is set deletes, and a deleted round leaves nothing in the archive', async ({
  rounds,
  store,
}) => {
  for (const id of ['gone1', 'gone2']) await rounds.add(id, pathTo.cancelled, { key: id, label: id });
  await archive(store, 'gone1', 'gone2');
  expect([await expireInRedis(store, 0), await expireInArchive(store, 0)]).toEqual([0, 0]);
  expect(await expireInArchive(store, DAY_MS)).toBe(0);

  await deleteRound(store, await loadRound(store, 'gone1'));
  await eraseDeleted(store);
  await expect.poll(() => expireInArchive(store, 1)).toBe(1);
  await eraseDeleted(store);

  expect(storedText(store.home.paths.archive)).toBe('');
  expect(await rounds.dispatch('r3', { key: 'gone1' })).toEqual({ creation: 'created', id: 'r3' });
});

test('the key of a round whose archived file is missing, or is too new, sends nothing', async ({ rounds, store }) => {
  store.home.isShared = true;
  for (const id of ['missing', 'newer']) await rounds.add(id, pathTo.cancelled, { key: id });
  await archive(store, 'missing', 'newer');
  rmSync(join(store.home.paths.archive, 'records', shardOf('missing'), 'missing.json'));
  const entry = (await store.home.archive.read('newer'))!;
  const record = JSON.stringify({ ...JSON.parse(entry.fields.record!), version: 999 });
  await store.home.archive.replace({ ...entry, fields: { ...entry.fields, record } });
  const ask = (key: string) => rounds.dispatch('r3', { key, fingerprint: key });

  await expect(ask('missing')).rejects.toMatchObject({ failure: { code: 'record_corrupt' } });
  await expect(ask('newer')).rejects.toMatchObject({ failure: { code: 'record_too_new' } });

  await deleteUnreadable(store, 'missing');
  await eraseDeleted(store);
  expect(await ask('missing')).toEqual({ creation: 'created', id: 'r3' });
});

test('a round that is retried between its expiry and the erasure of its files keeps them', async ({
  rounds,
  store,
}) => {
  await rounds.add('r1', pathTo.failed);
  await archive(store, 'r1');
  await expect.poll(() => expireInArchive(store, 1)).toBe(1);

  await rounds.play('r1', { type: 'retry' });

  expect(await eraseDeleted(store)).toBe(0);
});

test('an archived round outlasts its retention while its batch runs', async ({ rounds, store }) => {
  await rounds.add('r1', pathTo.cancelled, { key: 'k1', label: 'batch', createdAt: Date.now() - 1000 });
  await rounds.add('r2', [], { key: 'k2', label: 'batch' });
  await archive(store, 'r1');
  expect(await expireInArchive(store, Number.MIN_VALUE)).toBe(0);

  await rounds.play('r2', { type: 'cancel' });
  await expect.poll(() => expireInArchive(store, 1)).toBe(1);
});
