import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect } from 'vitest';
import { onTerminal, pathWith, start, test } from '../cli/shell.ts';

const root = resolve(import.meta.dirname, '../..');

test("npm start -- ARGS runs surf from the caller's folder, with only its output on stdout", async ({
  folder,
  home,
}) => {
  writeFileSync(join(folder, 'prompt.txt'), 'From here');
  const command = ['npm', '--prefix', root, '-s', 'start', '--', 'ask', '--input', 'prompt.txt', '--dry-run', '--json'];

  const { stdout } = await start(command, { cwd: folder, env: { SURF_HOME: home } }).done;

  expect(JSON.parse(stdout).prompt).toBe('From here');
});

interface Machine {
  /** Stand-ins for these are the only programs that set-up can find. */
  has: string[];
  uid?: number;
  env?: Record<string, string>;
  /** What the person types; without it there is no terminal. */
  answer?: string;
  /** What a package manager does when it is asked to install. */
  installing?: string;
}

const INSTALL = 'cp "$0" "$PATH/redis-server"; cp "$0" "$PATH/chromium"';

async function setUp(folder: string, { has, uid = 1000, env, answer, installing = INSTALL }: Machine) {
  const bin = pathWith(folder, 'env', 'cp');
  const log = join(folder, 'calls');
  for (const name of has) {
    const work = name === 'sudo' ? 'exec "$@"' : `echo chatter; if [ "$1" = install ]; then ${installing}; fi`;
    writeFileSync(join(bin, name), `#!/bin/sh\necho "${name} $*" >>'${log}'\n${work}\n`, { mode: 0o755 });
  }
  const asUser = `data:text/javascript,process.getuid=()=>${uid}`;
  const command = ['env', `PATH=${bin}`, process.execPath, '--import', 'tsx', '--import', asUser, 'scripts/setup.ts'];
  const options = { cwd: root, env: { CI: '', SURF_CHROME: '', ...env } };
  const { child, output, done } = start(answer ? onTerminal(command) : command, options);
  if (answer) {
    await expect.poll(() => output.stdout).toContain('[y/N]');
    child.stdin.write(`${answer}\n`);
  }
  return { ...(await done), calls: existsSync(log) ? readFileSync(log, 'utf8').trimEnd().split('\n') : [] };
}

// On a Mac a browser is found outside PATH.
describe.runIf(process.platform === 'linux')('set-up', () => {
  test('is silent when nothing is missing', async ({ folder }) => {
    const result = await setUp(folder, { has: ['apt-get', 'redis-server', 'chromium'], uid: 0 });

    expect(result).toEqual({ code: 0, stdout: '', stderr: '', calls: [] });
  });

  test('as root installs only what is missing, without asking or writing to stdout', async ({ folder }) => {
    expect(await setUp(folder, { has: ['apt-get', 'chromium'], uid: 0 })).toMatchObject({
      code: 0,
      stdout: '',
      calls: ['apt-get update', 'apt-get install -y redis-server'],
    });
  });

  test('in CI installs with Homebrew without asking', async ({ folder }) => {
    expect(await setUp(folder, { has: ['brew'], env: { CI: 'true' } })).toMatchObject({
      code: 0,
      calls: ['brew install redis', 'brew install --cask google-chrome'],
    });
  });

  test('asks a person, and on a yes installs through sudo', async ({ folder }) => {
    const { code, calls } = await setUp(folder, { has: ['apt-get', 'sudo'], answer: 'y' });

    expect(calls.at(-2)).toMatch(/^sudo .*apt-get install -y redis-server chromium$/);
    expect(code).toBe(0);
  });

  test.for<[string, Machine, string]>([
    ['on a no', { has: ['apt-get', 'sudo'], answer: 'n' }, 'Nothing was installed'],
    ['on Ctrl-D', { has: ['apt-get', 'sudo'], answer: '\x04' }, 'Nothing was installed'],
    ['with nobody to ask', { has: ['apt-get', 'sudo'] }, 'apt-get install -y redis-server chromium'],
    ['with no package manager', { has: [], uid: 0 }, 'neither apt nor Homebrew'],
    ['for a mistyped SURF_CHROME', { has: ['apt-get'], uid: 0, env: { SURF_CHROME: 'crome' } }, 'names crome'],
  ])('installs nothing %s', async ([, machine, message], { folder }) => {
    const { code, stdout, stderr, calls } = await setUp(folder, machine);

    expect([code, calls, stdout + stderr]).toEqual([1, [], expect.stringContaining(message)]);
  });

  test.for([
    ['fails', 'exit 100', 'That failed'],
    ['installs nothing that can be found', 'true', 'still cannot find'],
  ])('stops if the installer %s', async ([, installing, message], { folder }) => {
    const { code, stderr } = await setUp(folder, { has: ['apt-get'], uid: 0, installing });

    expect([code, stderr]).toEqual([1, expect.stringContaining(message!)]);
  });
});
