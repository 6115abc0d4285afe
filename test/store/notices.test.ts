import { expect } from 'vitest';
import { keys } from '../../src/store/keys.ts';
import { isParkedAgain, readOutbox } from '../../src/store/notices.ts';
import { admitted, armed, blocked, leased, proven, ready } from '../machine/rounds.ts';
import { ACCOUNT, MACHINE, test } from './fixtures.ts';

const tried = [{ type: 'page.usable' }, admitted, leased] as const;
const unreadable = blocked('layout_changed');

test('a round that finds the same trouble again by itself is no news, and any other parking is', async ({
  rounds,
  store,
}) => {
  await store.set(keys.layoutFailures(ACCOUNT), 10);
  await rounds.add('r1', [admitted, leased, unreadable]);
  await rounds.play('r1', ...tried, unreadable, ...tried, unreadable);
  await rounds.play('r1', { type: 'retry' }, admitted, leased, unreadable);
  await rounds.play('r1', ...tried, blocked('signed_out'));
  await rounds.play('r1', ...tried, ready, armed, proven, blocked('signed_out'), { type: 'cancel' });

  const entries = await readOutbox(store, MACHINE, 10);
  const repeats = await Promise.all(entries.map(({ change }) => isParkedAgain(store, change)));

  expect(repeats).toEqual([false, true, true, false, false, false, false]);
});
