import { describe, expect } from 'vitest';
import { stepSchema } from '../../machines/round/record.ts';
import { hasEnded } from '../../machines/round/state.ts';
import { readAccount, sendTurnWaitMs, setPaused, waitingRounds } from '../../src/store/accounts.ts';
import { advance } from '../../src/store/advance.ts';
import { keys } from '../../src/store/keys.ts';
import { loadRound } from '../../src/store/records.ts';
import { deleteRound, eraseDeleted } from '../../src/store/deletion.ts';
import { admitted, armed, blocked, chat, leased, pathTo, proven, ready, toSending } from '../machine/rounds.ts';
import { ACCOUNT, interpose, MACHINE, test } from './fixtures.ts';

const cancel = { type: 'cancel' } as const;
const DAY_MS = 86_400_000;

describe('admission', () => {
  test('never gives out more slots than the account has', async ({ rounds }) => {
    const ids = ['r1', 'r2', 'r3', 'r4', 'r5'];
    for (const id of ids) await rounds.add(id);

    const outcomes = await Promise.all(ids.map((id) => rounds.offer(id, admitted)));
    expect(outcomes.toSorted()).toEqual(['committed', 'committed', 'committed', 'no_slot', 'no_slot']);
  });

  test('counts the slots of accounts with one login together, in the commit itself', async ({ rounds, store }) => {
    await rounds.add('r1', [{ ...admitted, profile: 'laptop' }], { profile: 'laptop' });
    await rounds.add('r2');
    const offer = (slots: number) => advance(store, 'r2', admitted, { slots, sameLoginAccounts: ['laptop/chatgpt'] });

    expect([(await offer(1)).outcome, (await offer(2)).outcome]).toEqual(['no_slot', 'committed']);
  });

  test("counts each account's slots apart, and frees a parked round's", async ({ rounds }) => {
    rounds.slots = 1;
    await rounds.add('r1', pathTo.needsHuman);
    await rounds.add('r2', [{ ...admitted, profile: 'laptop' }], { profile: 'laptop' });
    await rounds.add('r3');

    expect(await rounds.offer('r3', admitted)).toBe('committed');
  });

  test('takes a slot and the conversation, or neither', async ({ rounds, store }) => {
    await rounds.add('r1', pathTo.needsHuman, { conversation: chat });
    await rounds.add('r2', [], { conversation: chat });

    expect(await rounds.offer('r2', admitted)).toBe('conversation_taken');
    expect(await readAccount(store, ACCOUNT)).toMatchObject({ running: 0, queued: 1 });
    await rounds.play('r1', cancel);
    expect(await rounds.offer('r2', admitted)).toBe('committed');
  });

  test('takes a resumed round before older ones', async ({ rounds, store }) => {
    await rounds.add('r1');
    await rounds.add('r2', [...pathTo.failed, { type: 'retry' }]);

    expect(await waitingRounds(store, ACCOUNT, 0, 10)).toEqual(['r2', 'r1']);
  });
});

describe('the send turn', () => {
  test("is one round's, from typing until the site has the prompt", async ({ rounds }) => {
    await rounds.add('r1', pathTo.preparing);
    await rounds.add('r2', pathTo.preflight);

    expect(await rounds.offer('r2', ready)).toBe('turn_taken');
    await rounds.play('r1', armed);
    expect(await rounds.offer('r2', ready)).toBe('turn_taken');
    await rounds.play('r1', proven);
    expect(await rounds.offer('r2', ready)).toBe('committed');
  });

  test('lapses if its holder never gives it up', async ({ rounds, store }) => {
    await rounds.add('r1', pathTo.preparing);
    await rounds.add('r2', pathTo.preflight);
    await store.zincrby(keys.sendTurn(ACCOUNT), -DAY_MS, 'r1');

    expect(await rounds.offer('r2', ready)).toBe('committed');
  });

  test('is kept back for the spacing after a send', async ({ rounds, store }) => {
    await rounds.add('r1', pathTo.awaiting, { spacingMs: DAY_MS });
    await rounds.add('r2', pathTo.preflight);

    expect(await rounds.offer('r2', ready)).toBe('turn_taken');
    expect(await sendTurnWaitMs(store, ACCOUNT)).toBeGreaterThan(DAY_MS / 2);
    await store.zincrby(keys.sendTurn(ACCOUNT), -DAY_MS, 'spacing');
    expect(await rounds.offer('r2', ready)).toBe('committed');
  });
});

describe('a held account', () => {
  test('admits nobody and lets nobody type, until its holder finds the site usable', async ({ rounds }) => {
    await rounds.add('running', pathTo.preflight);
    await rounds.add('holder', [...pathTo.preflight, blocked('signed_out')]);
    await rounds.add('waiting');

    expect(await rounds.offer('waiting', admitted)).toBe('account_held');
    expect(await rounds.offer('running', ready)).toBe('account_held');
    await rounds.play('holder', { type: 'page.usable' });
    expect(await rounds.offer('waiting', admitted)).toBe('committed');
  });

  test('has one holder, though two rounds meet the trouble at once', async ({ rounds, store }) => {
    await rounds.add('r1', pathTo.preflight);
    await rounds.add('r2', pathTo.preflight);
    interpose(store, 'surf_commit', (send) => rounds.play('r1', blocked('signed_out')).then(send));

    expect(await rounds.play('r2', blocked('signed_out'))).toMatchObject({ step: 'queued', holdsTab: false });
    expect((await readAccount(store, ACCOUNT)).holders).toMatchObject([{ id: 'r1' }]);
  });

  test('sits out a cooldown, and then tries its holder alone', async ({ rounds, store }) => {
    await rounds.add('holder', pathTo.coolingDown, { cooldownMs: DAY_MS });
    await rounds.add('waiting');
    expect(await rounds.offer('holder', admitted)).toBe('account_held');

    await store.zincrby(keys.stops(ACCOUNT), -DAY_MS, 'cooldown');
    expect(await rounds.offer('waiting', admitted)).toBe('account_held');
    await rounds.play('holder', ...toSending, proven);
    expect(await rounds.offer('waiting', admitted)).toBe('committed');
  });

  test('keeps its cooldown when the holder is cancelled, or the account is resumed', async ({ rounds, store }) => {
    await rounds.add('holder', [...pathTo.coolingDown, cancel], { cooldownMs: DAY_MS });
    await rounds.add('waiting');
    await setPaused(store, ACCOUNT, false);

    expect(await rounds.offer('waiting', admitted)).toBe('account_held');
  });

  test('by a pause admits nobody until it is resumed', async ({ rounds, store }) => {
    await rounds.add('r1');
    await setPaused(store, ACCOUNT, true);
    expect(await rounds.offer('r1', admitted)).toBe('account_held');

    await setPaused(store, ACCOUNT, false);
    expect(await rounds.offer('r1', admitted)).toBe('committed');
  });

  test('results from three unreadable pages, but only in a row', async ({ rounds }) => {
    const unreadable = async (id: string) => (await rounds.add(id, [admitted, leased, blocked('layout_changed')])).step;
    const steps = [await unreadable('r1'), await unreadable('r2')];
    await rounds.add('readable', pathTo.captured);
    steps.push(await unreadable('r3'), await unreadable('r4'), await unreadable('r5'));

    expect(steps).toEqual(['failed', 'failed', 'failed', 'failed', 'needsHuman']);
  });
});

describe.for(stepSchema.options)('a round that was in %s', (step) => {
  test('claims nothing once it has ended, and leaves only what it spent once it is deleted', async ({
    rounds,
    store,
  }) => {
    let round = await rounds.add('r1', pathTo[step], { conversation: chat, key: 'k' });
    if (!hasEnded(round.step)) round = await rounds.play('r1', cancel);
    if (!hasEnded(round.step)) round = await rounds.play('r1', leased, { type: 'withdrawn', sent: round.sent });

    const listings = [keys.all, keys.index('provider', 'chatgpt'), keys.index('state', round.step)];
    listings.push(keys.index('profile', MACHINE), keys.endedAs(round.step));
    listings.push(keys.bySentinel(round.request.sentinel));
    if (round.sent !== 'no') listings.push(keys.spent(ACCOUNT));
    if (round.problem) listings.push(keys.index('code', round.problem.code));
    if (round.sent === 'yes' && round.conversation) listings.push(keys.sentIn(round.conversation.id));
    if (round.step === 'captured' && round.answer) listings.push(keys.byAnswer(round.answer.hash));
    expect(await rounds.setsWith('r1')).toEqual(
      [...listings, keys.ended(MACHINE), keys.owingFiles(MACHINE)].toSorted(),
    );

    await deleteRound(store, await loadRound(store, 'r1'));
    // These are the account's, the reaper's list of tabs to close, and the notices to give.
    await eraseDeleted(store);
    const lasting = [
      keys.stops(ACCOUNT),
      keys.sendTurn(ACCOUNT),
      keys.tabs(MACHINE),
      keys.tab(1),
      keys.outbox(MACHINE),
      keys.spent(ACCOUNT),
      keys.signIns,
    ];
    expect((await store.keys('*')).filter((key) => !lasting.includes(key))).toEqual([]);
    expect((await rounds.setsWith('r1')).filter((set) => !lasting.includes(set))).toEqual([]);
  });
});
