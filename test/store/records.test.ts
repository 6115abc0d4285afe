import { describe, expect } from 'vitest';
import { RECORD_VERSION, type Round } from '../../machines/round/record.ts';
import { keys } from '../../src/store/keys.ts';
import { countRounds } from '../../src/store/statistics.ts';
import { listRounds } from '../../src/store/listing.ts';
import type { Migrations } from '../../machines/migrate.ts';
import { parseRecord } from '../../src/store/migrate.ts';
import { chat, pathTo, roundIn, toSending } from '../machine/rounds.ts';
import { test } from './fixtures.ts';

describe('an older record', () => {
  const round = roundIn('awaiting');
  const { step, ...rest } = round;
  const old = JSON.stringify({ ...rest, version: RECORD_VERSION - 2, phase: step });
  const migrations: Migrations = {
    [RECORD_VERSION - 2]: ({ phase, ...record }) => ({ ...record, stage: phase }),
    [RECORD_VERSION - 1]: ({ stage, ...record }) => ({ ...record, step: stage }),
  };

  test('goes through each migration in turn', () => {
    expect(parseRecord(old, migrations)).toEqual({ round });
  });

  test('with no migration is not guessed at', () => {
    expect(parseRecord(old, {})).toEqual({ flaw: expect.stringContaining('is unknown') });
  });

  test('that its migration cannot handle is flawed, like any other that cannot be read', () => {
    const failing: Migrations = { ...migrations, [RECORD_VERSION - 1]: (record) => JSON.parse(String(record.missing)) };
    expect(parseRecord(old, failing)).toEqual({ flaw: expect.stringContaining('could not be migrated') });
  });
});

const changed = (changes: object) => (round: Round) => JSON.stringify({ ...round, ...changes });

test("a newer surf's record is refused, and keeps its job and its places for that surf", async ({ rounds, store }) => {
  const { jobId } = await rounds.add('r1', pathTo.awaiting);
  const places = await rounds.setsWith('r1');
  await rounds.tamper('r1', changed({ version: RECORD_VERSION + 1 }));

  await expect(rounds.offer('r1', { type: 'cancel' })).rejects.toMatchObject({ failure: { code: 'record_too_new' } });

  expect(await listRounds(store, {}, 0, 10)).toEqual([]);
  expect([await store.hget(keys.round('r1'), 'job'), await rounds.setsWith('r1')]).toEqual([jobId, places]);
});

test.for<[string, (round: Round) => string, string]>([
  ['is cut short', (round) => JSON.stringify(round).slice(0, 100), 'not a record'],
  ['is null', () => 'null', 'not a record'],
  ['lacks a field', changed({ sent: undefined }), 'sent'],
  ['has an unknown step', changed({ step: 'dreaming' }), 'step'],
  ["is another round's", changed({ id: 'good' }), 'round good'],
])('a record that %s is set aside as it is, and the others run', async ([, damage, reason], { rounds, store }) => {
  rounds.slots = 1;
  await rounds.add('bad', pathTo.sending, { conversation: chat });
  await rounds.add('good', [], { conversation: chat });
  await rounds.tamper('bad', damage);
  const damaged = await store.hget(keys.round('bad'), 'record');

  await expect(rounds.offer('bad', { type: 'cancel' })).rejects.toMatchObject({
    failure: { code: 'record_corrupt' },
    message: expect.stringContaining(reason),
  });

  expect(await store.hmget(keys.round('bad'), 'record', 'job')).toEqual([damaged, '']);
  expect(await rounds.setsWith('bad')).toEqual([keys.setAside]);
  expect(await countRounds(store)).toMatchObject({ set_aside: 1, dispatching: 0 });
  await rounds.play('good', ...toSending);
  expect(await listRounds(store, {}, 0, 10)).toMatchObject([{ id: 'good', step: 'sending' }]);
});
