import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { findBrowser } from '../../src/home/programs.ts';
import { canShowWindows, startDesktop } from '../support/desktop.ts';
import { test } from '../support/fixtures.ts';
import { receiveNotices } from '../support/notices.ts';
import { stalledRound } from '../support/stories.ts';
import type { World } from '../support/world.ts';

const notices = await receiveNotices();
/** Where Chrome draws its buttons, in a window that fills the test's screen. */
const buttons = { closeBar: ['1246', '116'], allow: ['799', '307'], refuse: ['710', '307'] };
const waitingCode = async (world: World, id: string) => (await world.status(id)).waiting?.code;
const failedChecks = async (world: World) =>
  JSON.stringify((await world.surf(['doctor', '--json'])).json.checks.filter(({ ok }: { ok: boolean }) => !ok));

async function startScreen() {
  const { display, xdotool } = await startDesktop();
  /** Presses a button until `isDone`: Chrome ignores a press that comes just after it has drawn one. */
  const press = (button: keyof typeof buttons, isDone: () => Promise<boolean>) =>
    expect
      .poll(async () => (await isDone()) || xdotool('mousemove', ...buttons[button], 'click', '1'), { interval: 1500 })
      .toBe(true);
  return { display, press };
}

test.runIf(canShowWindows)(
  "closing Chrome's debugging bar parks the round and holds the queue, until `surf reconnect`",
  { timeout: 240_000 },
  async ({ ownWorld, prompt }) => {
    const { display, press } = await startScreen();
    const env = { ...notices.env, SURF_ACCOUNT_CONCURRENCY: '1' };
    const world = await ownWorld({ link: 'extension', xDisplay: display, env });
    const { id, goOn, whole } = await stalledRound(world, prompt);
    const next = await world.ask(`After ${prompt}`);

    await press('closeBar', async () => (await world.status(id)).state === 'needs_human');
    goOn();

    const remedy = { code: 'debugging_cancelled', hint: expect.stringContaining('surf reconnect') };
    expect(await world.settled(id)).toMatchObject({ sent: 'yes', error: remedy });
    expect(await world.settled(next)).toMatchObject({ state: 'queued', error: remedy });
    expect(await failedChecks(world)).toContain('debugging_cancelled');
    await expect.poll(() => notices.of(id)).toEqual(['round.needs_human debugging_cancelled']);
    expect((await world.person.siteTab()).attached).toBe(false);

    expect((await world.surf(['reconnect', '--json'])).json).toEqual({ tabs: 1, allowed: false });
    expect(await world.ended(id)).toMatchObject(whole);
    expect((await world.ended(next)).state).toBe('captured');
    expect(world.sends(prompt)).toHaveLength(1);
  },
);

/** Starts Chrome as if remote debugging had been switched on in chrome://inspect. Returns the port that it chose. */
async function startInspectable(world: World, display: string): Promise<number> {
  const folder = join(world.folder, 'inspectable');
  mkdirSync(folder);
  writeFileSync(
    join(folder, 'Local State'),
    JSON.stringify({ devtools: { remote_debugging: { 'user-enabled': true } } }),
  );
  // Chrome takes its port from here, and 0 is any free one.
  const portFile = join(folder, 'DevToolsActivePort');
  writeFileSync(portFile, '0\n');
  const flags = ['--no-sandbox', '--no-first-run', '--no-default-browser-check', '--window-size=1280,900'];
  const chrome = spawn(
    findBrowser(process.env.SURF_CHROME || null),
    [
      ...flags,
      ...world.site.browserFlags,
      `--user-data-dir=${folder}`,
      '--ozone-platform=x11',
      `--display=${display}`,
      'about:blank',
    ],
    { detached: true, stdio: 'ignore' },
  );
  onTestFinished(() => void process.kill(-chrome.pid!, 'SIGKILL'));
  const port = () => Number.parseInt(readFileSync(portFile, 'utf8'));
  await expect.poll(port).toBeGreaterThan(0);
  return port();
}

test.runIf(canShowWindows)(
  'a port from chrome://inspect asks once, takes a refusal for an answer, and waits for a slow Allow',
  { timeout: 240_000 },
  async ({ ownWorld, prompt }) => {
    const { display, press } = await startScreen();
    let [chromePort, dialogs] = [0, 0];
    const counter = createServer((socket) => {
      const chrome = connect(chromePort, '127.0.0.1').on('error', () => socket.destroy());
      socket.on('data', (bytes) => bytes.includes('GET /devtools/browser') && dialogs++).on('error', () => {});
      socket.pipe(chrome).pipe(socket);
    });
    await once(counter.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void counter.close());
    const address = `http://127.0.0.1:${(counter.address() as AddressInfo).port}`;
    const world = await ownWorld({ managed: true, env: { ...notices.env, SURF_CDP_URL: address } });
    chromePort = await startInspectable(world, display);

    const id = await world.ask(prompt);
    await expect.poll(() => waitingCode(world, id)).toBe('browser_asking');
    expect(await failedChecks(world)).toContain('press Allow');

    await press('refuse', async () => (await waitingCode(world, id)) === 'browser_refused');
    expect(await failedChecks(world)).toContain('surf reconnect');
    expect((await world.surf(['tab.list', '--json'])).json.error.code).toBe('browser_refused');
    await expect.poll(() => notices.of(id), { timeout: 90_000 }).toEqual(['round.waiting browser_refused']);
    expect(dialogs).toBe(1);

    const reconnecting = world.surf(['reconnect']);
    await expect.poll(() => waitingCode(world, id)).toBe('browser_asking');
    // The person is slower than the limit on an ordinary connection.
    await sleep(7000);
    await press('allow', async () => (await waitingCode(world, id)) !== 'browser_asking');

    expect(await reconnecting).toMatchObject({ code: 0, stderr: expect.stringContaining('Chrome is asking') });
    expect(await world.ended(id)).toMatchObject({ state: 'captured', response: `You said: ${prompt}` });
    expect([await failedChecks(world), dialogs, world.sends(prompt).length]).toEqual(['[]', 2, 1]);
  },
);
