import { benchWorld, inTurns, ratio, timeSurf, type Figure } from './measure.ts';

const RUNS = Number(process.env.BENCH_RUNS ?? 5);
/** How long each site takes over its answer. The real ones take longer, which would flatter the panel. */
const THINKING_MS = { chatgpt: 2000, claude: 2000, gemini: 2000 };

/** The whole command with three sites, against the same command with each alone. */
export async function panel(): Promise<Figure[]> {
  await using world = await benchWorld();
  for (const [site, until] of Object.entries(THINKING_MS)) {
    const steps = [
      { kind: 'text', text: 'Hm. ' },
      { kind: 'pause', until },
      { kind: 'text', text: 'Yes.\n\nMARKER' },
    ] as const;
    world.site.script('Time me', { steps: [...steps] }, site);
  }
  const sites = Object.keys(THINKING_MS);
  const timers = [...sites, sites.join()].map((provider) => [
    provider,
    () => timeSurf(world, ['ask', 'Time me.', '--again', '--provider', provider]),
  ]);
  const times = await inTurns<string>(RUNS, Object.fromEntries(timers));
  const [slowest] = sites.toSorted((one, other) => times[other]! - times[one]!);
  return [ratio('a panel of three', times[sites.join()]!, times[slowest!]!, `${slowest} alone`, 1.2)];
}
