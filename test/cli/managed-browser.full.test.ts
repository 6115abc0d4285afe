import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { findProgram } from '../../src/home/programs.ts';
import { isFullRun, test } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { pathWith } from './shell.ts';

const isLinux = process.platform === 'linux';
const hasXvfb = isLinux && !!findProgram('xvfb-run') && !!findProgram('xauth');

async function userAgent({ person }: World): Promise<string> {
  return (await (await person.cdp()).call('Browser.getVersion')).userAgent;
}

test.runIf(hasXvfb)('with no display the browser runs under Xvfb, and login shows the site', async ({ ownWorld }) => {
  const world = await ownWorld({ managed: true, cold: true });

  const { stdout, stderr } = await world.surf(['ask', 'Hello']);

  expect([stdout, stderr]).toEqual(['You said: Hello\n', expect.stringMatching(/^Round \w+\n$/)]);
  expect(await userAgent(world)).not.toContain('Headless');

  const login = await world.surf(['login', 'chatgpt', '--json']);

  expect(login.json).toMatchObject({ provider: 'chatgpt', url: 'https://chatgpt.com/', visible: false });
  await expect.poll(async () => (await world.person.tabs()).map(({ url }) => url)).toContain('https://chatgpt.com/');
});

test('a login that was just made outlasts down --browser', async ({ ownWorld }) => {
  const world = await ownWorld({ managed: true, cold: true });
  const cookie = { name: 'login', value: 'kept', domain: 'chatgpt.com', expires: Date.now() / 1000 + 3600 };
  await world.surf(['ask', 'Before']);
  await (await world.person.cdp()).call('Storage.setCookies', { cookies: [cookie] });

  expect((await world.surf(['down', '--browser'])).stdout).toContain('browser');
  expect(world.processOf('browser')).toBeUndefined();

  await world.surf(['ask', 'After']);
  const { cookies } = await (await world.person.cdp()).call('Storage.getCookies');
  expect(cookies).toContainEqual(expect.objectContaining({ name: 'login', value: 'kept' }));
});

test.runIf(isFullRun)('start and stop bring the engine and the managed browser up and down', async ({ ownWorld }) => {
  const world = await ownWorld({ managed: true, cold: true });
  for (const line of [['start'], ['start', '--headless']]) expect(await world.surf(line)).toMatchObject({ code: 0 });
  const running = () => (['daemon', 'browser'] as const).filter((role) => world.processOf(role));
  expect(running()).toEqual(['daemon', 'browser']);
  expect(await world.surf(['stop'])).toMatchObject({ code: 0 });
  expect(running()).toEqual([]);
});

test.runIf(isLinux)('without Xvfb it runs headless, with a warning', async ({ ownWorld }) => {
  const world = await ownWorld({ managed: true, cold: true });
  // Distributions start Chromium from a shell script.
  const tools = ['uname', 'grep', 'id', 'readlink', 'dirname', 'basename', 'cat', 'sed', 'awk', 'tr', 'cut', 'mkdir'];
  const env = { PATH: pathWith(world.folder, 'redis-server', 'valkey-server', ...tools) };

  const { stdout, stderr } = await world.surf(['ask', 'Hello'], { env });

  expect(stdout).toBe('You said: Hello\n');
  expect(stderr).toMatch(/^Warning: .*headless, which sites often refuse.*apt-get install xvfb/);
  expect(await userAgent(world)).toContain('Headless');
});

test('a missing browser names the install command, and nothing is queued', async ({ ownWorld }) => {
  const world = await ownWorld({ managed: true, cold: true });
  rmSync(world.env.SURF_CHROME!);

  const [asked, examined] = [await world.surf(['ask', 'Hello']), await world.surf(['doctor'])];

  expect(asked.stderr).toMatch(/^\[browser_missing] .+\n.*apt-get install chromium/);
  expect(examined.stdout).toMatch(/FAIL +browser .+\n.*apt-get install chromium/);
  expect([asked.code, examined.code]).toEqual([1, 1]);
  expect((await world.call('rounds')).rounds).toEqual([]);
});

test('a home too long for a socket, and a relative socket, both work', async ({ ownWorld }) => {
  const world = await ownWorld({ managed: true, cold: true });
  const longHome = { SURF_HOME: join(world.folder, 'é'.repeat(60)) };

  for (const env of [longHome, { SURF_SOCKET: 'relative.sock' }]) {
    try {
      const { healthy, socket } = (await world.surf(['up', '--json'], { env })).json;

      expect([healthy, Buffer.byteLength(socket) <= 100, statSync(socket).mode & 0o777]).toEqual([true, true, 0o600]);
    } finally {
      await world.surf(['down'], { env });
    }
  }
});
