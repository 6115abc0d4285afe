import { expect, onTestFinished } from 'vitest';
import { continuationIdOf } from '../../machines/round/state.ts';
import { roundLines, restoreRound, type RoundLine, type Restoration } from '../../src/store/backup.ts';
import { readAccount } from '../../src/store/accounts.ts';
import { advance } from '../../src/store/advance.ts';
import { assertNotOutOfMemory, type Store } from '../../src/store/connection.ts';
import { deleteRound } from '../../src/store/deletion.ts';
import { markFilesWritten } from '../../src/store/owed-files.ts';
import { readJournal } from '../../src/store/journal.ts';
import { keys } from '../../src/store/keys.ts';
import { findRound, loadRound, readText } from '../../src/store/records.ts';
import { expiredRounds } from '../../src/store/retention.ts';
import { admitted, blocked, captured, leased, pathTo, toSending } from '../machine/rounds.ts';
import { ACCOUNT, connect, MACHINE, PROMPT, test } from './fixtures.ts';

async function backUp(store: Store): Promise<RoundLine[]> {
  const backup: RoundLine[] = [];
  for await (const round of roundLines(store)) backup.push(round);
  return backup;
}

async function restoreAfresh(store: Store, machine = MACHINE): Promise<Restoration[]> {
  const backup = await backUp(store);
  await store.flushall();
  const outcomes: Restoration[] = [];
  for (const round of backup) outcomes.push(await restoreRound(store, round, { machine, profiles: [machine] }));
  return outcomes;
}

test('a captured round comes back with its texts, journal and key, but writes no file again', async ({
  rounds,
  store,
}) => {
  const asked = {
    key: 'k',
    fingerprint: 'same',
    output: '/answers/prime.md',
    files: { format: 'webgpt', options: {} },
  };
  await rounds.add('r1', pathTo.capturing, asked);
  const { round } = await advance(store, 'r1', captured, { text: 'Seven 🌊' });
  const journal = await readJournal(store, 'r1');

  expect(await restoreAfresh(store, 'laptop')).toEqual(['restored']);

  const request = {
    ...round.request,
    machine: 'laptop',
    profile: 'laptop',
    profiles: ['laptop'],
    output: null,
    files: null,
  };
  expect(await rounds.read('r1')).toEqual({ ...round, request });
  expect([await readText(store, 'r1', 'prompt'), await readText(store, 'r1', 'answer')]).toEqual([PROMPT, 'Seven 🌊']);
  expect(await readJournal(store, 'r1')).toEqual(journal);
  expect(await rounds.dispatch('r2', asked)).toEqual({ creation: 'attached', id: 'r1' });
});

test('an ended round no longer keeps its project bound to its conversation', async ({ rounds, store }) => {
  const binding = { kind: 'project', file: '/projects/mills.json' } as const;
  const tab = { id: 1, run: 'run', targetId: 'target', title: '', isNew: false, binding };
  await rounds.add('r1', pathTo.captured, { tab });

  await restoreAfresh(store);

  expect((await rounds.read('r1')).request.tab).toEqual({ ...tab, binding: null });
});

test('the same command finds the latest round that it made, also of a series', async ({ rounds, store }) => {
  await rounds.add('r1', pathTo.cancelled, { fingerprint: 'same', createdAt: 1 });
  await rounds.add('r2', pathTo.awaiting, { fingerprint: 'same', createdAt: 2 });
  await rounds.add('r3', pathTo.captured, { fingerprint: 'series', createdAt: 3 });
  await rounds.add('r3f1', [], { modes: { firstId: 'r3' }, createdAt: 4 });
  const [oldest] = await backUp(store);

  await restoreAfresh(store);
  await restoreRound(store, oldest!, { machine: MACHINE, profiles: [MACHINE] });

  expect(await rounds.dispatch('r4', { fingerprint: 'same' })).toEqual({ creation: 'attached', id: 'r2' });
  expect(await rounds.dispatch('r5', { fingerprint: 'series' })).toEqual({ creation: 'attached', id: 'r3f1' });
});

test('a cut-off round leads to its continuation if the backup has that, and never asks for one', async ({
  rounds,
  store,
}) => {
  const cutOff = [...pathTo.capturing, blocked('answer_cut_off')];
  await rounds.add('r1', cutOff, { modes: { continuations: 3 } });
  await rounds.add('r1c', cutOff, { modes: { continuations: 2, continues: true }, parentId: 'r1' });
  const continuations = async () => [
    continuationIdOf(await rounds.read('r1')),
    continuationIdOf(await rounds.read('r1c')),
  ];
  expect(await continuations()).toEqual(['r1c', 'r1cc']);

  await restoreAfresh(store);

  expect(await continuations()).toEqual(['r1c', null]);
});

test.for([
  'queued',
  'leasing',
  'preflight',
  'preparing',
  'sending',
  'recovering',
  'coolingDown',
  'needsHuman',
] as const)('a round backed up in %s is not sent without `resend`', async (step, { rounds, store }) => {
  await rounds.add('r1', pathTo[step], { files: { format: 'webgpt', options: {} } });

  expect(await restoreAfresh(store)).toEqual(['need_resend']);

  expect(await rounds.read('r1')).toMatchObject({
    step: 'needsHuman',
    sent: 'unknown',
    jobId: null,
    request: { files: null },
  });
  expect(await readAccount(store, ACCOUNT)).toMatchObject({ running: 0, queued: 0, holders: [] });
  expect(await rounds.offer('r1', { type: 'retry' })).toBe('ignored');
  expect((await rounds.play('r1', { type: 'resend' }, ...toSending)).step).toBe('sending');
});

test('a round that had failed unsent may have been retried since, so it too needs `resend`', async ({
  rounds,
  store,
}) => {
  const { sent, problem, endedAt } = await rounds.add('r1', pathTo.failed);
  expect(sent).toBe('no');

  expect(await restoreAfresh(store)).toEqual(['restored']);

  expect(await rounds.read('r1')).toMatchObject({ step: 'failed', sent: 'unknown', problem, endedAt });
  expect(await store.zscore(keys.spent(ACCOUNT), 'r1')).toBe(String(endedAt));
  expect(await rounds.offer('r1', { type: 'retry' })).toBe('ignored');
  expect((await rounds.play('r1', { type: 'resend' }, ...toSending)).step).toBe('sending');
});

test('a round that the site had taken goes on to its answer', async ({ rounds, store }) => {
  await rounds.add('r1', pathTo.awaiting);
  expect(await restoreAfresh(store)).toEqual(['restored']);

  await rounds.play('r1', admitted);
  expect(await advance(store, 'r1', leased)).toMatchObject({ effect: 'reopen' });
  const revisions = (await readJournal(store, 'r1')).map(({ revision }) => revision);
  expect(revisions).toEqual(revisions.map((_, n) => n + 1));
});

test('a round that ended long before it was restored is kept for the whole retention', async ({ rounds, store }) => {
  await rounds.add('r1', pathTo.captured);
  await rounds.tamper('r1', (round) => JSON.stringify({ ...round, endedAt: 1 }));
  await restoreAfresh(store);
  await markFilesWritten(store, await loadRound(store, 'r1'));

  expect(await expiredRounds(store, MACHINE, 86_400_000, 10)).toEqual([]);
  expect(await expiredRounds(store, MACHINE, 0, 10)).toHaveLength(1);
});

test('a backup never replaces a round that is stored', async ({ rounds, store }) => {
  await rounds.add('r1');
  const [earlier] = await backUp(store);
  const later = await rounds.play('r1', ...pathTo.captured);

  expect(await restoreRound(store, earlier!, { machine: MACHINE, profiles: [MACHINE] })).toBe('already_stored');
  expect(await rounds.read('r1')).toEqual(later);
});

test('a Redis that is out of memory refuses a round whole, and can still be backed up and emptied', async ({
  rounds,
  store,
  redis,
}) => {
  await rounds.add('r1', pathTo.captured);
  const stored = (await store.keys('*')).toSorted();
  await store.config('SET', 'maxmemory', '1');
  onTestFinished(async () => {
    using other = connect(redis.url);
    await other.config('SET', 'maxmemory', '0');
  });

  await expect(rounds.dispatch('r2').catch(assertNotOutOfMemory)).rejects.toMatchObject({
    failure: { code: 'disk_full' },
  });
  expect((await store.keys('*')).toSorted()).toEqual(stored);
  expect(await backUp(store)).toMatchObject([{ id: 'r1', prompt: PROMPT }]);
  expect(await deleteRound(store, await loadRound(store, 'r1'))).toBe(true);
});

test('a record that cannot be read is backed up and restored as it is', async ({ rounds, store }) => {
  await rounds.add('r1');
  await rounds.tamper('r1', () => '{"version":');
  await findRound(store, 'r1');

  expect(await restoreAfresh(store)).toEqual(['set_aside']);
  expect(await store.hget(keys.round('r1'), 'record')).toBe('{"version":');
  expect(await rounds.setsWith('r1')).toEqual([keys.setAside]);
});
