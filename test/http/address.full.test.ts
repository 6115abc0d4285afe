import { once } from 'node:events';
import { createServer } from 'node:net';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { isFullRun, testWith } from '../support/fixtures.ts';
import { crash, httpOf, serve } from './support.ts';

// These follow one home through its life, in order.
const test = testWith({ managed: true });

test('nothing is served until the dashboard is asked for', async ({ world }) => {
  const file = join(world.paths.home, 'dashboard.json');
  expect(existsSync(file)).toBe(false);

  const { json } = await world.surf(['dashboard', '--json']);

  expect(json).toEqual({ url: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/) });
  expect((await fetch(json.url)).status).toBe(200);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test.skipIf(process.platform === 'darwin')(
  'a browser is opened only on a screen, and never for --json',
  async ({ world }) => {
    const bin = join(world.folder, 'bin');
    const opened = join(bin, 'opened');
    mkdirSync(bin);
    writeFileSync(join(bin, 'xdg-open'), `#!/bin/sh\necho "$DISPLAY $1" >> '${opened}'\n`, { mode: 0o755 });

    await world.surf(['dashboard'], { env: { PATH: bin } });
    await world.surf(['dashboard', '--json'], { env: { PATH: bin, DISPLAY: 'json' } });
    const { stdout } = await world.surf(['dashboard'], { env: { PATH: bin, DISPLAY: 'plain' } });

    const page = join(world.paths.home, 'dashboard.html');
    await expect.poll(() => readFileSync(opened, 'utf8')).toBe(`plain ${page}\n`);
    expect(readFileSync(page, 'utf8')).toContain(`url=${stdout.trim()}"`);
    expect(statSync(page).mode & 0o777).toBe(0o600);
  },
);

test('an open page finds the next daemon at the same address', async ({ world }) => {
  const http = await httpOf(world);

  await crash(world, 'daemon');

  await expect.poll(async () => (await http.post('rounds')).status).toBe(200);
  expect(world.logTail()).not.toContain(http.token);
});

test.skipIf(process.platform === 'darwin')(
  'login with no screen says how to sign in through a tunnel',
  async ({ world }) => {
    const { url, port } = await httpOf(world);
    const env = { USER: 'ada', SSH_CONNECTION: '192.0.2.1 50000 192.0.2.2 2222' };

    const { stdout } = await world.surf(['login', 'chatgpt'], { env });

    const [{ tab_id }] = (await world.call('overview')).tabs;
    expect(stdout).toContain(`ssh -N -L ${port}:127.0.0.1:${port} -p 2222 ada@192.0.2.2\n`);
    expect(stdout).toContain(`${url}#/tabs/${tab_id}\n`);
  },
);

test.runIf(isFullRun)('if another program has taken the last port, both port and token are new', async ({ world }) => {
  const before = await httpOf(world);
  await world.surf(['down']);
  const other = await serve(undefined, before.port);

  await world.surf(['up']);
  const after = await httpOf(world);
  await other.close();

  expect((await after.post('rounds')).status).toBe(200);
  expect((await after.send(`/?token=${before.token}`)).status).toBe(401);
});

test('a port that is set and taken is named, and is used once it is free', async ({ world }) => {
  await world.surf(['down']);
  const other = await serve();
  const env = { SURF_DASHBOARD_PORT: String(other.port) };

  const refused = await world.surf(['dashboard'], { env });
  await other.close();
  const { stdout } = await world.surf(['dashboard'], { env });

  expect(refused.stderr).toContain(
    `[bad_setting] The dashboard cannot use port ${other.port}: another program has it.`,
  );
  expect(stdout).toContain(`:${other.port}/`);
});

test("a token's schedule outlasts a new port, and ends when the token is replaced", async ({ world }) => {
  const file = join(world.paths.home, 'dashboard.json');
  const { post, port } = await httpOf(world);
  await post('do', { definition: { steps: [{ yield: 1 }] }, cron: '0 0 1 1 *', label: 'yearly' });
  const trigger = () => world.surf(['workflow.trigger', 'yearly']);
  await world.surf(['down']);
  const squatter = createServer().listen(port, '127.0.0.1');
  onTestFinished(() => void squatter.close());
  await once(squatter, 'listening');
  await world.surf(['up']);

  expect((await httpOf(world)).port).not.toBe(port);
  expect(await trigger()).toMatchObject({ code: 0 });

  await world.surf(['backup', 'yearly.backup']);
  await world.surf(['down']);
  rmSync(file);
  await world.surf(['up']);
  await httpOf(world);
  expect((await trigger()).stderr).toContain('There is no schedule');

  await world.surf(['restore', 'yearly.backup']);
  expect(await trigger()).toMatchObject({ code: 0 });
});
