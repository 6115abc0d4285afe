import fc from 'fast-check';
import { expect, test } from 'vitest';
import { actionsFor } from '../../machines/round/actions.ts';
import type { Round } from '../../machines/round/record.ts';
import { eventsByType, everyAccount, laws, type Move } from './laws.ts';
import { admitted, armed, leased, offer, ready, roundIn } from './rounds.ts';

const settings = { seed: 20_260_101, numRuns: 150 };

const request = fc.record({ mayRollOver: fc.boolean(), rateLimitRetries: fc.nat(3) });
/** Most events are ignored in most steps, so a walk takes the first that is not, from a random place in the list. */
const choice = fc.record({
  from: fc.nat(eventsByType.length - 1).map((first) => [...eventsByType.slice(first), ...eventsByType.slice(0, first)]),
  // Left to chance, a walk is cancelled or parked long before its second click.
  preferred: fc.constantFrom([], [admitted, ready, armed], [admitted, ready, armed, leased]),
  variant: fc.nat(),
  account: fc.constantFrom(...everyAccount),
  afterMs: fc.constantFrom(1, 40_000, 1_000_000),
});

const history = fc.tuple(request, fc.array(choice, { maxLength: 60, size: 'max' })).map(([asked, choices]) => {
  const moves: Move[] = [];
  for (const { preferred, from, variant, account, afterMs } of choices) {
    const before: Round = deepFreeze(moves.at(-1)?.round ?? roundIn('preflight', asked));
    for (const variants of [...preferred.map((event) => [event]), ...from]) {
      const event = { account, at: before.updatedAt + afterMs, ...variants[variant % variants.length]! };
      const reduction = offer(before, event);
      if (!reduction) continue;
      moves.push({ before, event, ...reduction });
      break;
    }
  }
  return moves;
});

/** A reducer that changed its input would throw. */
function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

test('every law holds all along any history, whatever the counts and times', () => {
  fc.assert(
    fc.property(history, (moves) => {
      const broken = Object.entries(laws).filter(([, holds]) => !moves.every(holds));
      expect(broken.map(([name]) => name)).toEqual([]);
    }),
    settings,
  );
});

test('each click after the first follows a proof of non-delivery or a `resend`', () => {
  const permits = new Set(['delivery.ruledOut', 'resend']);
  fc.assert(
    fc.property(history, (moves) => {
      const marks = moves.map(({ event, effect }) => (effect === 'click' ? 'C' : permits.has(event.type) ? 'p' : ''));
      expect(marks.join('')).not.toContain('CC');
    }),
    settings,
  );
});

test('a history replays to the same rounds, with its request untouched', () => {
  fc.assert(
    fc.property(history, (moves) => {
      for (const { before, event, round, effect } of moves) {
        expect(offer(JSON.parse(JSON.stringify(before)), event)).toEqual({ round, effect });
        expect(round.request).toEqual(before.request);
      }
    }),
    { ...settings, numRuns: 50 },
  );
});

test('an offered action is one that the machine takes, and a round with no answer always has a way on', () => {
  fc.assert(
    fc.property(history, (moves) => {
      for (const { round } of moves) {
        const actions = actionsFor(round);
        for (const type of actions.filter((action) => action !== 'ask_again' && action !== 'follow'))
          expect(offer(round, { type })).not.toBeNull();
        if (actions.includes('ask_again'))
          expect([round.sent === 'unknown', round.endedAt === null]).toEqual([false, false]);
        if (['failed', 'cancelled', 'needsHuman'].includes(round.step)) expect(actions).not.toEqual([]);
      }
    }),
    { ...settings, numRuns: 50 },
  );
});
