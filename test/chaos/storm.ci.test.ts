import { expect, test } from 'vitest';
import { isFullRun } from '../support/fixtures.ts';
import { buildMutant } from './mutant.ts';
import { storm } from './storm.ts';

test('thirty rounds under random faults: none sent twice, lost or wrong', { timeout: 400_000 }, async () => {
  const report = await storm({ rounds: 30, seed: Number(process.env.SEED ?? 1) });

  expect(report, report.log.join('\n')).toMatchObject({ sentTwice: [], lost: [], wrong: [] });
  expect(Object.keys(report.sends).filter((site) => report.sends[site]! > 0)).toEqual(['chatgpt', 'claude', 'grok']);
  // A tab that closes with its request in flight leaves a send that only a person can decide.
  expect(report.notCaptured.filter((line) => !line.endsWith('delivery_not_proven'))).toEqual([]);
  expect(report.notCaptured.length, 'at most one for each fault').toBeLessThanOrEqual(6);
  expect(Object.values(report.faults).reduce((sum, count) => sum + count)).toBe(6);
});

test('with recovery patched to click again, the storm finds double sends', { timeout: 400_000 }, async () => {
  const report = await storm({
    rounds: 10,
    seed: 1,
    dist: await buildMutant(),
    fault: (world) => (world.sabotage('before:delivery.proven'), 'SIGKILL'),
  });

  expect(report.sentTwice).not.toEqual([]);
});

test.runIf(isFullRun)(
  'sixty rounds over the extension, with reloads among the faults',
  { timeout: 900_000 },
  async () => {
    const report = await storm({ rounds: 60, seed: Number(process.env.SEED ?? 1), link: 'extension' });

    expect(report, report.log.join('\n')).toMatchObject({ sentTwice: [], lost: [], wrong: [] });
    expect(report.notCaptured.filter((line) => !line.endsWith('delivery_not_proven'))).toEqual([]);
    expect(report.faults['extension reload']).toBeGreaterThan(0);
  },
);
