import { expect } from 'vitest';
import type { Round } from '../../machines/round/record.ts';
import { countRounds } from '../../src/store/statistics.ts';
import { listRounds, roundsWithJob, type Criteria } from '../../src/store/listing.ts';
import { admitted, pathTo } from '../machine/rounds.ts';
import { MACHINE, test } from './fixtures.ts';

const idsOf = (found: Round[]): string[] => found.map(({ id }) => id);

test.beforeEach(async ({ rounds }) => {
  await rounds.add('r1', pathTo.captured, { createdAt: 1000, label: 'nightly' });
  await rounds.add('r2', pathTo.failed, { createdAt: 2000, label: 'nightly' });
  await rounds.add('r3', pathTo.failed, { createdAt: 3000, provider: 'other' });
  await rounds.add('r4', pathTo.awaiting, { createdAt: 4000 });
  await rounds.add('r5', pathTo.queued, { createdAt: 5000, label: 'nightly' });
});

test.for<[Criteria, string[]]>([
  [{}, ['r5', 'r4', 'r3', 'r2', 'r1']],
  [{ state: 'failed' }, ['r3', 'r2']],
  [{ label: 'nightly', state: undefined }, ['r5', 'r2', 'r1']],
  [{ provider: 'other' }, ['r3']],
  [{ code: 'conversation_busy', label: 'nightly' }, ['r2']],
  [{ label: 'night' }, []],
])('the filter %j lists %j', async ([criteria, ids], { store }) => {
  expect(idsOf(await listRounds(store, criteria, 0, Infinity))).toEqual(ids);
});

test('a listing stops at its time and at its limit', async ({ store }) => {
  expect(idsOf(await listRounds(store, {}, 4000, 10))).toEqual(['r5', 'r4']);
  expect(idsOf(await listRounds(store, {}, 0, 3))).toEqual(['r5', 'r4', 'r3']);
});

test('a listing reads on past a page with no match', async ({ store }) => {
  expect(idsOf(await listRounds(store, { state: 'failed', label: 'nightly' }, 0, 1))).toEqual(['r2']);
});

test('a listing misses no round when another leaves the index between two pages', async ({ rounds, store }) => {
  await rounds.tamper('r5', () => 'damaged');
  expect(idsOf(await listRounds(store, {}, 0, 2))).toEqual(['r4', 'r3']);
});

test('a listing misses none of many rounds from the same millisecond', async ({ rounds, store }) => {
  await Promise.all(Array.from({ length: 250 }, (_, n) => rounds.dispatch(`same${n}`, { createdAt: 3000 })));
  expect(await listRounds(store, {}, 0, Infinity)).toHaveLength(255);
});

test('the indexes follow a round that moves', async ({ rounds, store }) => {
  await rounds.play('r2', { type: 'retry' });

  expect(await countRounds(store)).toMatchObject({ queued: 2, awaiting: 1, captured: 1, failed: 1, set_aside: 0 });
  expect(idsOf(await listRounds(store, { code: 'conversation_busy' }, 0, 10))).toEqual(['r3']);
});

test("the reaper is shown only its own browser's rounds that have a job", async ({ rounds, store }) => {
  await rounds.add('r6', [{ ...admitted, profile: 'laptop' }], { profile: 'laptop' });
  expect(idsOf(await roundsWithJob(store, MACHINE))).toEqual(['r4']);
});
