import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { nameOf, startFleet } from '../fleet/support.ts';
import type { Figure } from './measure.ts';

/** Two waves for two accounts of three slots, and four for one. */
const ROUNDS = 12;
const ANSWER_MS = 10_000;
const LEAST_GAIN = 1.8;

export async function twoEngines(): Promise<Figure[]> {
  await using fleet = await startFleet({ pristine: true, times: { SURF_ACCOUNT_SPACING_SECONDS: '0' } });
  const { near, far, desk, both } = fleet;
  for (const world of [near, far]) {
    world.site.script('Slow', {
      steps: [
        { kind: 'pause', until: ANSWER_MS },
        { kind: 'text', text: 'Done.\n\nMARKER' },
      ],
    });
    await world.ended(await world.ask('Warm up.'));
  }
  const lines = Array.from({ length: ROUNDS }, (_, index) => `"Slow ${index}."\n`);
  writeFileSync(join(desk.folder, 'batch.jsonl'), lines.join(''));

  async function secondsOn(profile: string, label: string) {
    const start = performance.now();
    const { code, stderr } = await desk.surf(['ask', '--batch', 'batch.jsonl', '--profile', profile, '--label', label]);
    if (code !== 0) throw new Error(`The batch failed: ${stderr}`);
    return (performance.now() - start) / 1000;
  }
  const [one, two] = [await secondsOn(nameOf(near), 'one'), await secondsOn(both, 'two')];
  return [
    {
      measure: `${ROUNDS} answers of ${ANSWER_MS / 1000} s, on two engines`,
      value: `${two.toFixed(1)} s`,
      baseline: `${one.toFixed(1)} s (one engine): ${(one / two).toFixed(2)}× as fast`,
      target: `≥ ${LEAST_GAIN}×`,
      holds: one / two >= LEAST_GAIN,
    },
  ];
}
