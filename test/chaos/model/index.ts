import { stateOf, type State } from '../../../machines/round/state.ts';
import { Engine } from './engine.ts';
import type { Fault } from './faults.ts';
import { Invariants } from './invariants.ts';
import { stageScenario } from './scenario.ts';
import { World, type Sabotage } from './world.ts';

export type { Sabotage };

export interface SimulationOptions {
  sabotage?: Sabotage;
  /** Keep the trace of a run that passes. One that fails always comes with its trace. */
  trace?: boolean;
}

export interface Run {
  faults: Partial<Record<Fault, number>>;
  /** Where each round came to rest. `queued` is behind a parked round in its conversation. */
  outcomes: State[];
  trace: string[];
}

export interface Tally {
  runs: number;
  rounds: number;
  faults: Partial<Record<Fault, number>>;
  outcomes: Partial<Record<State, number>>;
}

const MAX_STEPS = 20_000;

function play(world: World): string[] {
  const { store, site, clock, dice } = world;
  const engine = new Engine(world, 1 + dice.below(3));
  const invariants = new Invariants(world);
  site.onAccept = ({ roundId }) => invariants.check(store.rows.find(({ round }) => round.id === roundId)!);
  store.onCommit = (row) => {
    invariants.check(row);
    engine.wake();
  };
  try {
    stageScenario(world, engine);
    if (clock.runUntilQuiet(MAX_STEPS)) invariants.checkAtRest();
    else invariants.violations.add('the run never comes to rest');
  } catch (error) {
    invariants.violations.add(`the run threw ${error instanceof Error ? error.stack : String(error)}`);
  }
  return [...invariants.violations];
}

/** One run of the real machine against a model of all that surrounds it. Throws if it breaks a promise. */
export function simulate(seed: number, { sabotage, trace = false }: SimulationOptions = {}): Run {
  const world = new World(seed, trace, sabotage);
  const violations = play(world);
  if (violations.length === 0) {
    const outcomes = world.store.rows.map(({ round }) => stateOf(round));
    return { faults: world.faults.struck, outcomes, trace: world.trace };
  }
  const replay = new World(seed, true, sabotage);
  play(replay);
  throw new Error([`Seed ${seed}: ${violations.join('; ')}.`, ...replay.trace].join('\n'));
}

/** Simulates consecutive seeds, and stops at the first that fails. */
export function runModel(firstSeed: number, runs: number): Tally {
  const tally: Tally = { runs, rounds: 0, faults: {}, outcomes: {} };
  for (let seed = firstSeed; seed < firstSeed + runs; seed++) {
    const { faults, outcomes } = simulate(seed);
    tally.rounds += outcomes.length;
    for (const state of outcomes) tally.outcomes[state] = (tally.outcomes[state] ?? 0) + 1;
    for (const [fault, count] of Object.entries(faults) as [Fault, number][])
      tally.faults[fault] = (tally.faults[fault] ?? 0) + count;
  }
  return tally;
}
