import { expect, test } from 'vitest';
import { everyFault } from '../chaos/model/faults.ts';
import { runModel, simulate, type Sabotage } from '../chaos/model/index.ts';

const MAX_SEEDS = 20_000;

function failureOf(seed: number, sabotage: Sabotage): string | undefined {
  try {
    simulate(seed, { sabotage });
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

function findDoubleSend(sabotage: Sabotage): { seed: number; failure: string } {
  for (let seed = 0; seed < MAX_SEEDS; seed++) {
    const failure = failureOf(seed, sabotage);
    if (failure?.includes('was sent twice')) return { seed, failure };
  }
  throw new Error(`No seed below ${MAX_SEEDS} gives a double send.`);
}

test('no prompt is sent twice, lost or wrongly answered, under every kind of fault', () => {
  const { faults, outcomes } = runModel(0, 1000);

  expect(Object.keys(faults).toSorted()).toEqual(everyFault.toSorted());
  expect(Object.keys(outcomes)).toEqual(expect.arrayContaining(['captured', 'failed', 'cancelled', 'needs_human']));
});

test('a seed decides the whole run, and tracing does not change it', () => {
  for (let seed = 0; seed < 20; seed++) {
    const traced = simulate(seed, { trace: true });

    expect(simulate(seed, { trace: true })).toEqual(traced);
    expect(simulate(seed)).toEqual({ ...traced, trace: [] });
    expect(simulate(seed + 1, { trace: true }).trace).not.toEqual(traced.trace);
  }
});

test.for([
  ['without the latch', 'no_latch'],
  ["without the hub's epoch check", 'no_epoch_check'],
  ['with the click before the commit', 'click_before_commit'],
  ['with a recovery that clicks again', 'recovery_clicks'],
] as const)('%s a prompt is sent twice, and the seed replays it', ([, sabotage]) => {
  const { seed, failure } = findDoubleSend(sabotage);

  expect(failure).toMatch(new RegExp(`^Seed ${seed}: [^]*ACCEPTS[^]*ACCEPTS[^]*VIOLATION`));
  expect(failureOf(seed, sabotage)).toBe(failure);
  expect(() => simulate(seed)).not.toThrow();
});
