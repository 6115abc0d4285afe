import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { RoundEvent } from '../../machines/round/events.ts';
import { STABLE_AFTER_MS } from '../../machines/round/policy.ts';
import { stepSchema, type Round } from '../../machines/round/record.ts';
import { hasWaitedLong, MAX_FRUITLESS } from '../../machines/round/stalls.ts';
import { hasEnded } from '../../machines/round/state.ts';
import { awaitsAdmission, holdsSlot } from '../../machines/round/tags.ts';
import type { Services } from '../../src/engine/services.ts';
import { isCheckDue } from '../../workers/round/opening/recheck.ts';
import { everyEvent } from './laws.ts';
import * as given from './rounds.ts';

const { admitted, armed, blocked, finished, leased, offer, play, proven, ready, roundIn, LATCH } = given;
const reopened: RoundEvent = { type: 'conversation.reopened' };
const lost: RoundEvent = { type: 'page.lost' };
const evicted: RoundEvent = { type: 'leased', wasEvicted: true };
const unclicked: RoundEvent = { type: 'delivery.ruledOut', latchId: LATCH, proof: 'never_clicked' };
const failed = (code: string, attempts = MAX_FRUITLESS): RoundEvent => ({
  type: 'attempt.failed',
  code,
  message: 'The last words.',
  attempts,
});
const repeated = (count: number, events: RoundEvent[]) => Array.from({ length: count }, () => events).flat();
const isSilent = (round: Round): boolean =>
  !hasEnded(round.step) && round.step !== 'needsHuman' && !hasWaitedLong(round);
const activeSteps = stepSchema.options.filter((step) => holdsSlot({ step }) || awaitsAdmission({ step }));

test('whatever the engine reports, for however long, the round ends, is parked or has its wait announced', () => {
  // Left out: a person's events, notes that start nothing, and a hold on the account, which has its own reason.
  const others = /^(cancel|retry|recover|resend|restored|account\.held|tab\.verified|draft\.|files\.|\w+\.seen)/;
  const reports = everyEvent.filter(({ type }) => !others.test(type));
  const longest = 40 * MAX_FRUITLESS;
  let most = 0;
  // An adversary: in each step it has a fixed order of preference, and it takes the first report that keeps silence.
  const orders = fc.array(fc.nat(reports.length - 1), { minLength: 14, maxLength: 14 });
  fc.assert(
    fc.property(orders, fc.constantFrom(1, STABLE_AFTER_MS + 1), (starts, afterMs) => {
      let round: Round | undefined = roundIn('queued', { deadlineMs: 20 * STABLE_AFTER_MS });
      let moves = 0;
      for (; round && moves < longest; moves++) {
        const before: Round = round;
        const start = starts[stepSchema.options.indexOf(before.step)]!;
        round = undefined;
        for (const event of [...reports.slice(start), ...reports.slice(0, start)]) {
          const next = offer(before, { ...event, at: before.updatedAt + afterMs })?.round;
          if (next && isSilent(next)) round = next;
          if (round) break;
        }
      }
      most = Math.max(most, moves);
      expect(moves).toBeLessThan(longest);
    }),
    { seed: 20_270_102, numRuns: 40 },
  );
  expect(most).toBeGreaterThan(2 * MAX_FRUITLESS);
});

describe.for([
  ['a conversation that keeps leaving its tab', 'awaiting', [lost, reopened], 'stalled'],
  ['an answer that keeps changing', 'capturing', [{ type: 'answer.changed' }, finished], 'stalled'],
  ['a click that is never made', 'sending', [unclicked, ready, armed], 'stalled'],
  ["another extension's frame", 'preflight', [evicted], 'extension_conflict'],
] as const)('%s', ([, step, cycle, code]) => {
  const nearly = play(roundIn(step), ...repeated(MAX_FRUITLESS - 1, [...cycle]));

  test('parks the round at the limit, and frees its slot', () => {
    expect(play(nearly, cycle[0])).toMatchObject({ step: 'needsHuman', problem: { code }, holdsAccount: false });
  });

  test('is not counted as a crash', () => expect(nearly.counts.crashes).toBe(0));
});

test('a round that frames keep evicting is not tried again at once, whatever its last error was', async () => {
  const services = { settings: { reapSeconds: 3 } } as Services;
  const parked = play(roundIn('awaiting'), ...repeated(MAX_FRUITLESS, [{ ...evicted, lastError: 'Target closed.' }]));
  const isDueAfter = (ms: number) => isCheckDue(services, { ...parked, updatedAt: Date.now() - ms });

  expect([await isDueAfter(0), await isDueAfter(60_000)]).toEqual([false, true]);
});

test('progress starts the count again', () => {
  const unsent = play(roundIn('sending'), ...repeated(MAX_FRUITLESS - 1, [unclicked, ready, armed]));
  const sent = play(unsent, proven, ...repeated(MAX_FRUITLESS - 1, [lost, reopened]));

  expect(play(sent, { ...lost, at: sent.updatedAt + STABLE_AFTER_MS + 1 }).counts.setbacks).toBe(1);
  expect(play(sent, { ...lost, at: sent.deadlineAt! }).step).toBe('needsHuman');
});

describe.for(activeSteps)('in %s', (step) => {
  const round = roundIn(step);

  test('an error is retried without a write, and then parks the round with its words', () => {
    expect(offer(round, failed('internal', MAX_FRUITLESS - 1))).toBeNull();
    expect(play(round, failed('internal'))).toMatchObject({
      step: 'needsHuman',
      sent: round.sent,
      problem: { message: expect.stringContaining('The last words.') },
    });
  });

  test('a closed browser is waited for, and announced once', () => {
    const announced = play(round, failed('browser_unreachable'));

    expect([announced.step, hasWaitedLong(announced), announced.effect]).toEqual([step, true, undefined]);
    expect(offer(announced, failed('browser_unreachable', 1000))).toBeNull();
  });
});

test('an unreachable site is waited for, and announced', () => {
  const cycle = [blocked('site_unreachable'), admitted, leased];
  const nearly = play(roundIn('preflight'), ...repeated(MAX_FRUITLESS - 1, cycle));

  expect([nearly, play(nearly, ...cycle)].map(hasWaitedLong)).toEqual([false, true]);
});

test('a round that is shut out at its click keeps its latch, and settles before it types', () => {
  const parked = play(roundIn('sending'), failed('debugging_cancelled', 1));
  const resumed = play(parked, { type: 'page.usable' }, admitted, leased);

  expect(parked).toMatchObject({ step: 'needsHuman', sent: 'unknown', holdsAccount: true });
  expect([resumed.effect, play(resumed, unclicked).effect]).toEqual(['settle', 'open']);
});

test('the third round in a row that cannot use a tab of ours holds the account', () => {
  const holds = (layoutFailures: number) =>
    play(roundIn('leasing'), { ...failed('internal'), account: { heldByAnother: false, layoutFailures } }).holdsAccount;

  expect([0, 1, 2].map(holds)).toEqual([false, false, true]);
});

test('a crash loop names its last error', () => {
  const round = play(roundIn('preflight'), ...repeated(9, [{ type: 'leased', lastError: 'No such thing.' }]));

  expect(round.problem).toMatchObject({ code: 'crash_loop', message: expect.stringContaining('No such thing.') });
});
