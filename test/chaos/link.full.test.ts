import { expect, test } from 'vitest';
import { linkStormInNamespaces, whyNoNamespaces } from './link.ts';

test('between two network namespaces, a link that is cut at random repeats and loses nothing, and shows nothing', async ({
  skip,
}) => {
  const obstacle = whyNoNamespaces();
  skip(!!obstacle, obstacle);
  const report = await linkStormInNamespaces({ rounds: 20, seed: 1 });

  expect(report).toMatchObject({ sends: 20, sentTwice: [], lost: [], wrongWrites: [], readable: [], strayFiles: [] });
  expect(report.resets).toBeGreaterThan(10);
}, 600_000);
