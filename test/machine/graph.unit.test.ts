import { describe, expect, test } from 'vitest';
import { newRound, roundSchema, stepSchema, type Round } from '../../machines/round/record.ts';
import { hasEnded } from '../../machines/round/state.ts';
import { everyAccount, everyEvent, laws, type Move } from './laws.ts';
import { requestWith } from './requests.ts';
import { offer, roundIn, START } from './rounds.ts';

/** What the machine's guards tell apart. Counts and times have tests of their own. */
function situationOf(round: Round): string {
  const { step, sent, latchId, cancelRequested, holdsTab, holdsAccount, conversation, rolledOverFrom, answer } = round;
  const flags = [latchId, cancelRequested, holdsTab, holdsAccount, conversation && !rolledOverFrom, answer];
  return [step, sent, ...flags.map(Boolean)].join();
}

/** Offers every event, under every state of the account, in every situation that a round can get into. */
function explore(): Map<string, Move[]> {
  const starts = [roundIn('queued'), newRound('r1', requestWith(), null, START)];
  const rounds = new Map(starts.map((round) => [situationOf(round), round]));
  const graph = new Map<string, Move[]>();
  for (const [situation, before] of rounds) {
    const moves = everyEvent.flatMap((event) =>
      ('problem' in event ? everyAccount : everyAccount.slice(0, 1)).flatMap((account) => {
        const reduction = offer(before, { account, ...event });
        return reduction ? [{ before, event, ...reduction }] : [];
      }),
    );
    graph.set(situation, moves);
    for (const { round } of moves) if (!rounds.has(situationOf(round))) rounds.set(situationOf(round), round);
  }
  return graph;
}

const graph = explore();
const moves = [...graph.values()].flat();
const told = ({ before, event, round, effect }: Move): string =>
  `${situationOf(before)} + ${JSON.stringify(event)} → ${situationOf(round)}: ${effect}`;

function movesAfter(rounds: Round[], isAllowed: (move: Move) => boolean): Move[] {
  const situations = new Set(rounds.map(situationOf));
  const found: Move[] = [];
  for (const situation of situations) {
    for (const move of graph.get(situation)!.filter(isAllowed)) {
      found.push(move);
      situations.add(situationOf(move.round));
    }
  }
  return found;
}

describe('for every event in every situation', () => {
  test.for(Object.entries(laws))('%s', ([, holds]) => {
    const breaches = moves.filter((move) => !holds(move));
    expect(breaches.slice(0, 3).map(told)).toEqual([]);
  });
});

test('every step can be reached', () => {
  expect(new Set(moves.map(({ round }) => round.step))).toEqual(new Set(stepSchema.options));
});

test('every event means something somewhere', () => {
  expect(new Set(moves.map(({ event }) => event.type))).toEqual(new Set(everyEvent.map(({ type }) => type)));
});

test('every unfinished round can be cancelled', () => {
  const stubborn = moves.filter(({ round }) => !hasEnded(round.step) && !offer(round, { type: 'cancel' }));
  expect(stubborn.slice(0, 3).map(told)).toEqual([]);
});

test('a restored round is never clicked without `resend`', () => {
  const restored = moves.filter(({ event }) => event.type === 'restored').map(({ round }) => round);
  const effects = (allowed: (move: Move) => boolean) => movesAfter(restored, allowed).map(({ effect }) => effect);

  expect(effects(({ event }) => event.type !== 'resend')).not.toContain('click');
  expect(effects(() => true)).toContain('click');
});

test('a recovered round is never clicked without `resend`', () => {
  const recovered = moves.filter(({ event }) => event.type === 'recover').map(({ round }) => round);
  const effects = (allowed: (move: Move) => boolean) => movesAfter(recovered, allowed).map(({ effect }) => effect);

  expect(effects(({ event }) => event.type !== 'resend')).not.toContain('click');
  expect(effects(() => true)).toContain('click');
});

test.for(stepSchema.options)('a round stored in %s goes on as if it had stayed in memory', (step) => {
  const round = roundIn(step);
  const loaded = roundSchema.parse(JSON.parse(JSON.stringify(round)));

  expect(loaded.step).toBe(step);
  expect(loaded).toStrictEqual(round);
  for (const event of everyEvent) expect(offer(loaded, event)).toStrictEqual(offer(round, event));
});
