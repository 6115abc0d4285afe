import { expect, test } from 'vitest';
import { isFullRun } from '../support/fixtures.ts';
import { runStorm } from './runs.ts';

test.runIf(isFullRun)(
  'twelve workflow runs under kills: no write twice or missed, and no run lost',
  { timeout: 400_000 },
  async () => {
    const report = await runStorm({ runs: 12, seed: Number(process.env.SEED ?? 1) });

    console.log(report);
    expect(report).toMatchObject({ kills: 6, writes: 54, twice: [], missing: [], lost: [] });
  },
);
