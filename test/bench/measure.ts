import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { cleanEnv, DIST } from '../support/cli.ts';
import { startWorld, type World, type WorldOptions } from '../support/world.ts';

export interface Figure {
  measure: string;
  value: string;
  baseline?: string;
  target: string;
  /** Undefined if it could not be measured here. */
  holds: boolean | undefined;
}

export const median = (values: number[]) =>
  values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)]!;
export const ms = (value: number) => `${value.toFixed(value < 100 ? 1 : 0)} ms`;

export const ratio = (measure: string, value: number, baseline: number, name: string, most: number): Figure => ({
  measure,
  value: ms(value),
  baseline: `${ms(baseline)} (${name}): ${(value / baseline).toFixed(most < 1 ? 3 : 2)}×`,
  target: `≤ ${most}×`,
  holds: value <= baseline * most,
});

export const bounded = (measure: string, value: number, unit: string, most: number): Figure => ({
  measure,
  value: `${value.toFixed(value < 100 ? 2 : 0)} ${unit}`,
  target: `≤ ${most} ${unit}`,
  holds: value <= most,
});

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The wall time of a whole process. */
export async function timeNode(args: string[], env = {}) {
  const start = performance.now();
  const [code] = await once(spawn(process.execPath, args, { env: { ...cleanEnv, ...env }, stdio: 'ignore' }), 'exit');
  if (code !== 0) throw new Error(`node ${args.join(' ')} exited with ${code}`);
  return performance.now() - start;
}

export const timeBareNode = () => timeNode(['-e', '0']);
export const timeSurf = (world: World, args: string[]) => timeNode([join(DIST, 'cli.cjs'), ...args], world.env);

/** The median of each, taken in turns so that all meet the same noise, after a few runs to warm up. */
export async function inTurns<Name extends string>(runs: number, timers: Record<Name, () => Promise<number>>) {
  const WARM_UP = 3;
  const samples = (Object.keys(timers) as Name[]).map((name) => [name, [] as number[]] as const);
  for (let run = 0; run < WARM_UP + runs; run++) for (const [name, times] of samples) times.push(await timers[name]());
  return Object.fromEntries(samples.map(([name, times]) => [name, median(times.slice(WARM_UP))])) as Record<
    Name,
    number
  >;
}

/** The engine as it ships, but for the spacing between sends. */
export async function benchWorld(options: WorldOptions = {}) {
  const world = await startWorld({
    pristine: true,
    warm: true,
    times: { SURF_ACCOUNT_SPACING_SECONDS: '0' },
    ...options,
  });
  return Object.assign(world, { [Symbol.asyncDispose]: () => world.stop() });
}

export async function eventually(holds: () => Promise<unknown>) {
  for (const until = Date.now() + 120_000; !(await holds()); await new Promise((resolve) => setTimeout(resolve, 20))) {
    if (Date.now() > until) throw new Error(`Never came true: ${holds.toString()}`);
  }
}

/** Rounds that have begun to answer and never finish. */
export async function stalledRounds(world: World, count: number) {
  world.site.script('Stall', {
    steps: [
      { kind: 'text', text: 'So far. '.repeat(500) },
      { kind: 'pause', until: new Promise(() => {}) },
    ],
  });
  const ids = await Promise.all(Array.from({ length: count }, () => world.ask('Stall.', { again: true })));
  for (const id of ids) await eventually(async () => (await world.status(id)).chars > 0);
  return ids;
}
