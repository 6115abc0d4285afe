import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { World } from '../support/world.ts';
import {
  benchWorld,
  bounded,
  eventually,
  inTurns,
  median,
  ms,
  ratio,
  timed,
  timeSurf,
  type Figure,
} from './measure.ts';
import { openPage, overhead, REST_MS } from './speed.ts';

const HYDRATION_MS = 2000;
/** A new build's engine has saved its code cache by then. */
const CODE_CACHE_MS = 6000;
const BATCH_ROUNDS = 60;
/** What these took in 0.1.0, on the machine of docs/performance.md. */
const EARLIER_BATCH_SECONDS = 19;
const EARLIER_COLD_MS = 1100;

const withEarlier = (figure: Figure, earlier: string): Figure => ({
  ...figure,
  baseline: [figure.baseline, `0.1.0: ${earlier}`].filter(Boolean).join('; '),
});

/** Rounds on a page that takes seconds to come alive, as real ones do. */
export async function slowPage(): Promise<Figure[]> {
  await using world = await benchWorld({ conditions: { hydrationMs: HYDRATION_MS } });
  const follow = async (): Promise<number> => {
    const [{ id }] = (await world.call('rounds', { limit: 1 })).rounds;
    return overhead(world, () => timeSurf(world, ['follow', id, 'And another.']));
  };
  // The time for which `page` waits also lets the next new chat come alive.
  const { page, ...rounds } = await inTurns(7, {
    'a round soon after another': () => overhead(world, () => timeSurf(world, ['ask', 'Name a prime.'])),
    'a follow-up': follow,
    page: async () => (await openPage(world)) + (await timed(() => sleep(HYDRATION_MS))),
  });
  return Object.entries(rounds).map(([name, time]) =>
    withEarlier(ratio(`${name}, slow page`, time, page, "the page's load", 0.15), '1.2×'),
  );
}

/** Source code of about this many characters. */
function sourceOf(chars: number): string {
  const line = (at: number): string => `  const value${at} = compute(items[${at}], { depth: ${at % 7} });\n`;
  return Array.from({ length: chars / 40 }, (_, at) => line(at))
    .join('')
    .slice(0, chars);
}

async function timeRound(world: World, prompt: string): Promise<number> {
  return timed(async () => {
    const { state, error } = await world.ended(await world.ask(prompt, { again: true }));
    if (state !== 'captured') throw new Error(`A round is ${state}: ${error?.message}`);
  });
}

export async function longPrompts(): Promise<Figure[]> {
  await using world = await benchWorld();
  await timeRound(world, 'Warm up.');
  const times = { short: [] as number[], long: [] as number[] };
  for (let run = 0; run < 3; run++) {
    times.short.push(await timeRound(world, `Review this.\n${sourceOf(100_000)}`));
    times.long.push(await timeRound(world, `Review this.\n${sourceOf(1_000_000)}`));
  }

  const id = await world.ask(`Review this.\n${sourceOf(2_000_000)}`);
  await eventually(async () => (await world.timeline(id)).some(({ event }) => event === 'leased'));
  // One-line prompts follow each other for as long as the long one runs, so one of them meets its send turn.
  const waits: number[] = [];
  while ((await world.status(id)).state === 'dispatching') waits.push(await timeRound(world, 'Name a prime.'));
  return [
    withEarlier(ratio('a prompt of 1 MB', median(times.long), median(times.short), '100 KB', 12), '17×'),
    withEarlier(bounded('a one-line prompt behind 2 MB, slowest', Math.max(...waits) / 1000, 's', 5), '70 s'),
  ];
}

export async function batch(): Promise<Figure[]> {
  await using world = await benchWorld();
  const file = join(world.folder, 'batch.jsonl');
  const seconds: number[] = [];
  for (let run = 0; run < 3; run++) {
    writeFileSync(file, Array.from({ length: BATCH_ROUNDS }, (_, at) => `"Question ${run}.${at}"\n`).join(''));
    seconds.push((await timeSurf(world, ['ask', '--batch', file])) / 1000);
  }
  const figure = bounded(`${BATCH_ROUNDS} short rounds in a batch`, median(seconds), 's', EARLIER_BATCH_SECONDS / 2);
  return [withEarlier(figure, `${EARLIER_BATCH_SECONDS} s`)];
}

export async function coldStart(): Promise<Figure[]> {
  await using world = await benchWorld();
  await timeRound(world, 'Warm up.').then(() => sleep(CODE_CACHE_MS));
  const round = (): Promise<number> => sleep(REST_MS).then(() => timeSurf(world, ['ask', 'Name a prime.']));
  const { cold, warm } = await inTurns(7, {
    cold: async () => {
      await world.surf(['down']);
      for (const tab of await world.person.busyTabs()) await world.person.close(tab);
      return round();
    },
    warm: round,
  });
  const figure = bounded('a first round with no engine, beyond a warm one', cold - warm, 'ms', EARLIER_COLD_MS / 2);
  return [withEarlier({ ...figure, baseline: `${ms(warm)} (warm)` }, `${EARLIER_COLD_MS} ms`)];
}
