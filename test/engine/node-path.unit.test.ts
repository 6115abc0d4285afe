import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { shellQuote } from '../../src/base/shell-quote.ts';
import { installSurfLauncher, nodePath, nodeScript, surfScript } from '../../src/home/node-path.ts';

const realNode = process.execPath;
let root: string;

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "surf it's $x "));
  vi.stubEnv('PATH', join(root, 'path'));
});
afterEach(() => {
  process.execPath = realNode;
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

function write(path: string, text: string): string {
  const file = join(root, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { mode: 0o755 });
  return file;
}

/** Installs a Node, which tells its program where it is. */
const install = (path: string) =>
  write(path, `#!/bin/sh\nSTARTED_BY=${shellQuote(path)} exec ${shellQuote(realNode)} "$@"\n`);
const REPORT = 'console.log(process.env.STARTED_BY, ...process.argv.slice(2))';
const run = (script: string, ...args: string[]) =>
  spawnSync('/bin/sh', [write('script', script), ...args], { encoding: 'utf8' }).stdout.trim();

test("Homebrew's Node is named by the link that follows upgrades", () => {
  process.execPath = install('brew/Cellar/node@22/22.12.0_1/bin/node');
  mkdirSync(join(root, 'brew/opt'));
  symlinkSync('../Cellar/node@22/22.12.0_1', join(root, 'brew/opt/node@22'));
  expect(nodePath()).toBe(join(root, 'brew/opt/node@22/bin/node'));
});

test.for([
  ['nvm', '.nvm/versions/node/vVERSION/bin/node'],
  ['fnm', 'Application Support/fnm/node-versions/vVERSION/installation/bin/node'],
  ['Volta', '.volta/tools/image/node/VERSION/bin/node'],
])("once %s's Node has gone, its successor is found, and one that is too old is passed over", ([, layout]) => {
  const at = (version: string) => layout!.replace('VERSION', version);
  process.execPath = install(at('20.19.0'));
  const script = nodeScript([write('report.cjs', REPORT), 'one word']);
  write(at('18.0.0'), '#!/bin/sh\nexit 1\n');
  const successor = install(at('24.1.0'));
  expect(run(script, '$2')).toBe(`${at('20.19.0')} one word $2`);

  rmSync(process.execPath);
  expect(run(script)).toBe(`${at('24.1.0')} one word`);
  expect(nodePath()).toBe(successor);
});

test('surf is found again when it has moved to another Node, or onto PATH', () => {
  process.execPath = install('nvm/v20.19.0/bin/node');
  const script = surfScript(write('nvm/v20.19.0/lib/cli.cjs', REPORT));
  rmSync(join(root, 'nvm/v20.19.0'), { recursive: true });
  install('nvm/v24.1.0/bin/node');
  const moved = write('nvm/v24.1.0/lib/cli.cjs', REPORT);
  expect(run(script, 'up')).toBe('nvm/v24.1.0/bin/node up');

  rmSync(moved);
  write('path/surf', '#!/bin/sh\necho on PATH "$@"\n');
  expect(run(script, 'up')).toBe('on PATH up');
});

test('the launcher can be written before the home exists, and run by its path', () => {
  write('path/surf', '#!/bin/sh\necho on PATH "$@"\n');
  const launcher = installSurfLauncher({ home: join(root, 'home') });
  expect(spawnSync(launcher, ['up'], { encoding: 'utf8' }).stdout).toBe('on PATH up\n');
});
