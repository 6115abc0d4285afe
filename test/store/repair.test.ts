import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { WriteCount } from '../../src/home/write-count.ts';
import { archiveOld, copyUncopied } from '../../src/store/archive-write.ts';
import type { Store } from '../../src/store/connection.ts';
import { deleteRound } from '../../src/store/deletion.ts';
import { markFilesWritten, roundsOwingFiles } from '../../src/store/owed-files.ts';
import { findRound, loadRound, markCollected } from '../../src/store/records.ts';
import { missedCount, repairLoss } from '../../src/store/repair.ts';
import { admitted, pathTo } from '../machine/rounds.ts';
import { interpose, MACHINE, test } from './fixtures.ts';

function countWrites({ home }: Store): void {
  home.writeCount = new WriteCount(home.paths, 'daemon');
}

/** Returns a function that takes Redis back to now, as a cut of its append-only file would. */
async function markCut(store: Store): Promise<() => Promise<void>> {
  const names = await store.keys('*');
  const dumps = await Promise.all(names.map((name) => store.dumpBuffer(name)));
  return async () => {
    await store.flushall();
    await Promise.all(names.map((name, at) => store.restore(name, 0, dumps[at]!)));
  };
}

async function repair(store: Store): Promise<void> {
  const count = await missedCount(store);
  expect(count).toBeDefined();
  store.home.writeCount = undefined;
  await repairLoss(store, count!, [MACHINE]);
  countWrites(store);
}

test('the loss of a write whose reply was lost is noticed', async ({ rounds, store }) => {
  countWrites(store);
  await rounds.add('r1');
  const cut = await markCut(store);
  interpose(store, 'surf_commit', (send) => send().then(send));
  await rounds.play('r1', admitted);
  expect(await missedCount(store)).toBeUndefined();

  await cut();

  expect(await missedCount(store)).toBeDefined();
});

test('a home that has only read its store since an upgrade takes every key to a new one', async ({ rounds, store }) => {
  await rounds.add('ended', pathTo.captured, { key: 'ended' });
  await rounds.add('sent', pathTo.awaiting, { key: 'sent' });
  await markFilesWritten(store, await loadRound(store, 'ended'));
  rmSync(store.home.paths.archive, { recursive: true });
  countWrites(store);

  await copyUncopied(store);
  await store.flushall();
  await repair(store);

  for (const id of ['ended', 'sent'])
    expect(await rounds.dispatch(`${id}again`, { key: id, fingerprint: id })).toEqual({ creation: 'attached', id });
});

test('a rerun attaches to a round that was put back, not to an earlier one with its prompt', async ({
  rounds,
  store,
}) => {
  countWrites(store);
  const same = { fingerprint: 'same' };
  await rounds.add('r1', pathTo.cancelled, same);
  const cut = await markCut(store);
  await rounds.add('r2', pathTo.awaiting, same);

  await cut();
  await repair(store);

  expect(await rounds.dispatch('r3', same)).toEqual({ creation: 'attached', id: 'r2' });
});

test('the files of a round that was archived in the lost part are not written again', async ({ rounds, store }) => {
  countWrites(store);
  await rounds.add('r1', pathTo.captured);
  const cut = await markCut(store);
  for (const mark of [markFilesWritten, markCollected]) await mark(store, await loadRound(store, 'r1'));
  expect(await archiveOld(store, 0)).toBe(1);

  await cut();
  await repair(store);

  expect(await roundsOwingFiles(store, MACHINE)).toEqual([]);
});

test('a deleted round does not come back from a copy that had yet to be erased', async ({ rounds, store }) => {
  countWrites(store);
  await rounds.add('r1', pathTo.cancelled);
  await deleteRound(store, await loadRound(store, 'r1'));
  const cut = await markCut(store);
  await rounds.add('r2');

  await cut();
  await repair(store);

  expect(await findRound(store, 'r1')).toBeUndefined();
  expect(await rounds.read('r2')).toMatchObject({ step: 'needsHuman' });
});
