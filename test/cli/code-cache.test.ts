import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import glob from 'fast-glob';
import { expect, test } from 'vitest';
import { DIST, startSurf } from '../support/cli.ts';

test('the code cache is kept, and never stands in for changed code or stops a command', async ({ onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), 'surf-cache-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const dist = join(folder, 'dist');
  cpSync(DIST, dist, { recursive: true, filter: (path) => !path.endsWith('.map') });
  const help = async () => (await startSurf(['status', '--help'], { dist }).done).stdout;

  expect(await help()).toContain('Print this help');
  const [cache] = glob.sync('**/status/cli-main.cjs.bin', { cwd: folder, dot: true, absolute: true });
  const { ino } = statSync(cache!);
  expect(await help()).toContain('Print this help');
  expect(statSync(cache!).ino).toBe(ino);

  mkdirSync(join(folder, 'sites'));
  writeFileSync(join(folder, 'sites/claude.json'), '{}');
  async function cacheAfterDryRun() {
    const env = { SURF_HOME: folder, NODE_PATH: join(DIST, '../node_modules') };
    const { stdout, stderr } = await startSurf(['ask', 'Hello.', '--dry-run'], { dist, env }).done;
    expect(stdout, stderr).toContain('Hello.');
    return statSync(glob.sync('**/ask/cli-full.cjs.bin', { cwd: folder, dot: true, absolute: true })[0]!).ino;
  }
  expect(await cacheAfterDryRun()).toBe(await cacheAfterDryRun());

  const bundle = join(dist, 'cli-main.cjs');
  writeFileSync(bundle, readFileSync(bundle, 'utf8').replace('Print this help', 'Print that help'));
  expect(await help()).toContain('Print that help');

  truncateSync(cache!, 5000);
  expect(await help()).toContain('Print that help');

  rmSync(join(folder, 'node_modules'), { recursive: true });
  writeFileSync(join(folder, 'node_modules'), '');
  expect(await help()).toContain('Print that help');
});
