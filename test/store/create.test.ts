import { expect } from 'vitest';
import { HOUR_MS } from '../../src/base/time.ts';
import { ensureLastPart, lastPartOf } from '../../src/engine/rounds/continuations.ts';
import { storeTime } from '../../src/store/connection.ts';
import { readJournal } from '../../src/store/journal.ts';
import { keys } from '../../src/store/keys.ts';
import { listRounds } from '../../src/store/listing.ts';
import { loadRound, markCollected, readText } from '../../src/store/records.ts';
import { admitted, blocked, pathTo } from '../machine/rounds.ts';
import { PROMPT, test } from './fixtures.ts';

const same = { fingerprint: 'same' };

test('a repeated dispatch leaves the round as it stands', async ({ rounds, store }) => {
  await rounds.add('r1', [admitted]);

  expect(await rounds.dispatch('r1')).toEqual({ creation: 'repeated', id: 'r1' });
  expect((await readJournal(store, 'r1')).map(({ event }) => event)).toEqual(['dispatched', 'admitted']);
  expect(await readText(store, 'r1', 'prompt')).toBe(PROMPT);
});

test('of simultaneous dispatches of one prompt, one makes a round', async ({ rounds }) => {
  const results = await Promise.all(['r1', 'r2', 'r3'].map((id) => rounds.dispatch(id, same)));

  expect(results.map(({ creation }) => creation).toSorted()).toEqual(['attached', 'attached', 'created']);
  expect(new Set(results.map(({ id }) => id)).size).toBe(1);
});

test('a key returns its round, even one that has failed', async ({ rounds }) => {
  await rounds.add('r1', pathTo.failed, { ...same, key: 'k' });
  expect(await rounds.dispatch('r2', { ...same, key: 'k' }, { again: true })).toEqual({
    creation: 'attached',
    id: 'r1',
  });
});

test('a key is refused for another prompt', async ({ rounds, store }) => {
  await rounds.add('r1', [], { key: 'k' });

  expect(await rounds.dispatch('r2', { key: 'k' })).toEqual({ creation: 'conflict', id: 'r1' });
  expect(await store.keys('*r2*')).toEqual([]);
});

test('a prompt that is running is asked anew only by `again` or with a key', async ({ rounds }) => {
  await rounds.add('r1', [], same);

  expect((await rounds.dispatch('r2', same, { again: true })).creation).toBe('created');
  expect((await rounds.dispatch('r3', { ...same, key: 'k' })).creation).toBe('created');
});

test('an answer is attached to until it has been collected', async ({ rounds, store }) => {
  await rounds.add('r1', pathTo.captured, same);
  expect(await rounds.dispatch('r2', same)).toEqual({ creation: 'attached', id: 'r1' });

  await markCollected(store, await loadRound(store, 'r1'));
  expect(await rounds.dispatch('r3', same)).toEqual({ creation: 'created', id: 'r3' });
  expect(await rounds.dispatch('r2', same), 'a retry gets the same reply').toEqual({ creation: 'attached', id: 'r1' });
});

test('an answer that nobody collected is not attached to after an hour', async ({ rounds, store }) => {
  await rounds.add('r1', pathTo.captured, same);
  await store.hincrby(keys.round('r1'), 'endedAt', -HOUR_MS);

  expect((await rounds.dispatch('r2', same)).creation).toBe('created');
});

test.for(['failed', 'cancelled'] as const)('a %s round is not attached to', async (step, { rounds }) => {
  await rounds.add('r1', pathTo[step], same);
  expect((await rounds.dispatch('r2', same)).creation).toBe('created');
});

test('a request that arrives after its expiry stores nothing', async ({ rounds, store }) => {
  const expiresAt = (await storeTime(store)) - 1;

  expect((await rounds.dispatch('r1', {}, { expiresAt })).creation).toBe('expired');
  expect(await store.dbsize()).toBe(0);
});

test('a late retry of a request that was stored is not told that it expired', async ({ rounds }) => {
  await rounds.add('r1');
  expect((await rounds.dispatch('r1', {}, { expiresAt: 0 })).creation).toBe('repeated');
});

test.for(['日本語 🌊', 'a:b {c} "d"\n\0', 'half \uD83C', String.raw`\ud83c`])(
  'the label and key %j are kept',
  async (text, { rounds, store }) => {
    await rounds.add('r1', [admitted], { label: text, key: text });

    expect(await listRounds(store, { label: text }, 0, 10)).toMatchObject([{ request: { label: text, key: text } }]);
    expect((await rounds.dispatch('r2', { key: text })).creation).toBe('conflict');
  },
);

test('a queued round holds at most 8 KB of Redis beyond its prompt', async ({ rounds, store, annotate }) => {
  const count = 300;
  const sizeOfAll = async (): Promise<number> => {
    const sizes = await Promise.all((await store.keys('*')).map((key) => store.memory('USAGE', key, 'SAMPLES', 0)));
    return sizes.reduce<number>((sum, size) => sum + size!, 0);
  };
  const largest = (id: string) => ({
    key: id.padEnd(200, 'k'),
    label: id.padEnd(200, 'l'),
    fingerprint: id.padEnd(64, 'f'),
    output: `/${id.padEnd(250, 'o')}`,
  });
  const ids = Array.from({ length: count }, (_, n) => `r${n}`.padEnd(17, 'x'));
  await Promise.all(ids.map((id) => rounds.dispatch(id, largest(id))));

  const bytes = Math.round((await sizeOfAll()) / count) - PROMPT.length;
  await annotate(`${bytes} bytes a round`);
  expect(bytes).toBeLessThanOrEqual(8192);
});

test("reading an answer's last part queues nothing, and ensuring it queues it once", async ({ rounds, store }) => {
  await rounds.add('r1', [...pathTo.capturing, blocked('answer_cut_off')], { modes: { continuations: 3 } });
  const cutOff = await rounds.read('r1');
  const stored = async () => (await listRounds(store, {}, 0, 10)).map(({ id }) => id).toSorted();

  expect([(await lastPartOf(store, cutOff)).id, await stored()]).toEqual(['r1', ['r1']]);

  const parts = await Promise.all([ensureLastPart(store, cutOff), ensureLastPart(store, cutOff)]);
  expect(parts.map(({ id }) => id)).toEqual(['r1c', 'r1c']);
  expect([(await lastPartOf(store, cutOff)).id, await stored()]).toEqual(['r1c', ['r1', 'r1c']]);
});
