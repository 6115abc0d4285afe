import { mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { RemovalWatch } from '../../src/home/removal-watch.ts';
import { pathsOf } from '../../src/home/paths.ts';
import { parseSettings } from '../../src/home/settings.ts';

test('a home that cannot be read for a while is not taken for removed', () => {
  const home = mkdtempSync(join(tmpdir(), 'surf-watch-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const paths = pathsOf({ home, settings: parseSettings({}), given: {}, sources: {} });
  const aside = join(home, 'aside');
  mkdirSync(paths.run);
  const watch = new RemovalWatch(paths);

  // A link to itself gives an error even to root.
  renameSync(paths.run, aside);
  symlinkSync(paths.run, paths.run);
  expect(watch.isRemoved).toBe(false);

  rmSync(paths.run);
  expect(watch.isRemoved).toBe(true);
  mkdirSync(paths.run);
  expect(watch.isRemoved).toBe(true);
});
