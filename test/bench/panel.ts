import type { Step } from '../../src/simulator/backend.ts';
import { benchWorld, inTurns, ratio, timeSurf, type Figure } from './measure.ts';

const RUNS = Number(process.env.BENCH_RUNS ?? 5);
/** How long each site takes over its answer. Longer times would flatter the panel, whose own cost is fixed. */
const THINKING_MS = { chatgpt: 2000, claude: 3000, gemini: 4000 };

/** The whole command with three sites, against the same command with the slowest alone. */
export async function panel(): Promise<Figure[]> {
  await using world = await benchWorld();
  for (const [site, until] of Object.entries(THINKING_MS)) {
    const steps: Step[] = [
      { kind: 'text', text: 'Hm. ' },
      { kind: 'pause', until },
      { kind: 'text', text: 'Yes.\n\nMARKER' },
    ];
    world.site.script('Time me', { steps }, site);
  }
  const timer = (provider: string) => () => timeSurf(world, ['ask', 'Time me.', '--again', '--provider', provider]);
  const { three, slowest } = await inTurns(RUNS, {
    three: timer(Object.keys(THINKING_MS).join()),
    slowest: timer('gemini'),
  });
  return [ratio('a panel of three', three, slowest, 'its slowest alone', 1.2)];
}
