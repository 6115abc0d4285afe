import { describe, expect } from 'vitest';
import { advance } from '../../src/store/advance.ts';
import type { Store } from '../../src/store/connection.ts';
import { readJournal } from '../../src/store/journal.ts';
import { keys } from '../../src/store/keys.ts';
import { claimLease, type JobLock } from '../../src/store/leases.ts';
import { readText } from '../../src/store/records.ts';
import { admitted, armed, captured, leased, pathTo, ready } from '../machine/rounds.ts';
import { interpose, test } from './fixtures.ts';

const eventsOf = async (store: Store): Promise<string[]> => (await readJournal(store, 'r1')).map(({ event }) => event);

test('a commit that is overtaken is decided again', async ({ rounds, store }) => {
  await rounds.add('r1', pathTo.preparing);
  interpose(store, 'surf_commit', (send) => rounds.play('r1', { type: 'cancel' }).then(send));

  expect(await advance(store, 'r1', armed)).toMatchObject({ outcome: 'committed', effect: 'withdraw' });
  expect((await eventsOf(store)).slice(-2)).toEqual(['cancel', 'latch.armed']);
});

test('of simultaneous commits of one latch, one is told to click', async ({ rounds, store }) => {
  await rounds.add('r1', pathTo.preparing);
  const steps = await Promise.all([1, 2, 3].map(() => advance(store, 'r1', armed)));

  expect(steps.map(({ outcome }) => outcome).toSorted()).toEqual(['committed', 'ignored', 'ignored']);
});

test('a commit that is repeated after a lost reply counts once, though the round has moved on', async ({
  rounds,
  store,
}) => {
  await rounds.add('r1', pathTo.preparing);
  interpose(store, 'surf_commit', async (send) => {
    await send();
    await rounds.play('r1', { type: 'cancel' });
    return send();
  });

  expect(await advance(store, 'r1', armed)).toMatchObject({ outcome: 'committed', effect: 'click' });
  expect((await eventsOf(store)).slice(-3)).toEqual(['page.ready', 'latch.armed', 'cancel']);
  expect((await rounds.read('r1')).cancelRequested).toBe(true);
});

test('an answer is stored with its commit, and no later event replaces it', async ({ rounds, store }) => {
  await rounds.add('r1', pathTo.capturing);
  await advance(store, 'r1', captured, { text: 'Seven' });

  expect((await advance(store, 'r1', captured, { text: 'Eight' })).outcome).toBe('ignored');
  expect(await readText(store, 'r1', 'answer')).toBe('Seven');
});

test('an event for an unknown round creates nothing', async ({ store }) => {
  await expect(advance(store, 'r1', admitted)).rejects.toMatchObject({ failure: { code: 'unknown_round' } });
  expect(await store.dbsize()).toBe(0);
});

describe('a lease', () => {
  const lock: JobLock = { roundId: 'r1', tabId: 1, jobId: 'job-1', lockKey: 'lock', token: 'ours' };

  test.beforeEach(async ({ rounds, store }) => {
    await rounds.add('r1', [admitted]);
    await store.set(lock.lockKey, lock.token);
  });

  test("is granted only to the holder of the round's current job", async ({ store }) => {
    expect(await claimLease(store, { ...lock, token: 'theirs' })).toBeUndefined();
    expect(await claimLease(store, { ...lock, jobId: 'job-0' })).toBeUndefined();
    expect(await claimLease(store, lock)).toMatchObject({ epoch: 1 });
  });

  test('ends when the next is granted, even to the same job', async ({ store }) => {
    const [earlier, later] = [await claimLease(store, lock), await claimLease(store, lock)];

    expect((await advance(store, 'r1', leased, { lease: earlier })).outcome).toBe('lease_lost');
    expect((await advance(store, 'r1', leased, { lease: later })).outcome).toBe('committed');
  });

  test('that lapses between the decision and the commit writes nothing', async ({ rounds, store }) => {
    const lease = await claimLease(store, lock);
    const before = await rounds.play('r1', leased, ready);
    interpose(store, 'surf_commit', (send) => store.del(lock.lockKey).then(send));

    expect((await advance(store, 'r1', armed, { lease, text: 'Late' })).outcome).toBe('lease_lost');
    expect(await rounds.read('r1')).toEqual(before);
    expect(await store.hexists(keys.round('r1'), 'answer')).toBe(0);
  });

  test('ends when the round is given another job', async ({ rounds, store }) => {
    const lease = await claimLease(store, lock);
    await rounds.play('r1', leased, { type: 'account.held' }, { ...admitted, jobId: 'job-2' });

    expect((await advance(store, 'r1', leased, { lease })).outcome).toBe('lease_lost');
  });
});
