import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { settledRun, startRun } from '../workflows/support.ts';
import { benchWorld, bounded, eventually, inTurns, ms, type Figure } from './measure.ts';

/** For a trial of the benchmark itself: BENCH_SCALE=0.1. */
const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const [BATCH, SHORT, LONG, SLEEPERS] = [200, 1000, 10_000, 1000].map((count) => count * SCALE) as [
  number,
  number,
  number,
  number,
];

const growth = (measure: string, long: number, short: number, unit: string): Figure => ({
  measure: `${LONG} steps, ${measure}`,
  value: `${long.toFixed(0)} ${unit}`,
  baseline: `${short.toFixed(0)} ${unit} (${SHORT} steps): ${(long / short).toFixed(2)}×`,
  target: '≤ 12×',
  holds: long <= 12 * short,
});

export async function workflows(): Promise<Figure[]> {
  await using world = await benchWorld();
  const redis = world.redis();
  const { id: tab_id } = await world.call('tab.new', {});
  const code = 'document.title.length';

  /** A step that keeps its value `as` a variable costs a second write to the disk. */
  async function run(repeat: number, as?: string) {
    const start = performance.now();
    const id = await startRun(world, [{ repeat, steps: [{ tool: 'js', args: { code }, as }] }], { tab_id });
    const { steps_done, machine } = await settledRun(world, id);
    const tookMs = performance.now() - start;
    if (steps_done !== repeat) throw new Error(`The run took ${steps_done} of ${repeat} steps.`);
    const inRedis = (await redis.keys(`*${id}`)).map(async (key) =>
      Number(await redis.memory('USAGE', key, 'SAMPLES', 0)),
    );
    const folder = join(world.paths.runs, id);
    const inHome = readdirSync(folder).map((name) => statSync(join(folder, name)).size);
    return {
      tookMs,
      machine,
      kilobytes: [...(await Promise.all(inRedis)), ...inHome].reduce((sum, bytes) => sum + bytes) / 1024,
    };
  }

  const timers = {
    durable: async () => (await run(BATCH)).tookMs / BATCH,
    keeping: async () => (await run(BATCH, 'length')).tookMs / BATCH,
    direct: async () => {
      const start = performance.now();
      for (let done = 0; done < BATCH; done++) await world.call('js', { tab_id, code });
      return (performance.now() - start) / BATCH;
    },
  };
  const { durable, keeping, direct } = await inTurns(5, timers);
  const [short, long] = [await run(SHORT, 'length'), await run(LONG, 'length')];

  const tabsBefore = (await world.person.tabs()).length;
  const sleeper = [{ sleep: '1h' }, { tool: 'js', args: { code } }];
  for (let started = 0; started < SLEEPERS; started++) await startRun(world, sleeper, { again: true });
  await eventually(async () => (await world.call('runs', { limit: 1 })).counts.sleeping === SLEEPERS);
  const beside = await inTurns(1, { durable: timers.durable, direct: timers.direct });
  await new Promise((resolve) => setTimeout(resolve, 200)); // The last run's own job ends just after its result.
  const jobs = await redis.keys(`{surf}:queue:runs-${long.machine}:[0-9]*`);

  const added = (measure: string, value: number, baseline: number): Figure => ({
    measure,
    value: ms(value),
    baseline: `${ms(baseline)} (over the socket): +${ms(value - baseline)}`,
    target: '≤ +10 ms',
    holds: value - baseline <= 10,
  });
  return [
    added('a durable js step', durable, direct),
    added('one that keeps its value', keeping, direct),
    growth('time', long.tookMs, short.tookMs, 'ms'),
    growth('stored in Redis and the home', long.kilobytes, short.kilobytes, 'KB'),
    bounded(`tabs of ${SLEEPERS} sleeping runs`, (await world.person.tabs()).length - tabsBefore, 'tabs', 0),
    bounded('their jobs, active, waiting or delayed', jobs.length, 'jobs', 0),
    added('a step beside them', beside.durable, beside.direct),
  ];
}
