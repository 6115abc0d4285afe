import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { signal } from '../../src/home/processes.ts';
import { canShowWindows, startDesktop } from '../support/desktop.ts';
import { gate, MARKED, say, test } from '../support/fixtures.ts';
import { commandLineOf, managedBrowser } from '../support/managed.ts';
import type { World, WorldOptions } from '../support/world.ts';

const onScreen = test.runIf(canShowWindows);
const PATIENT = { timeout: 60_000 };

/** A page that reports its `navigator.webdriver` to its server. */
async function startSignInPage() {
  const seen: string[] = [];
  const server = createServer((request, response) => {
    if (request.url!.startsWith('/seen/')) seen.push(request.url!.slice('/seen/'.length));
    response.setHeader('content-type', 'text/html');
    response.end('<title>Sign in</title><script>fetch(`/seen/${navigator.webdriver}`)</script>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, seen };
}

/** A world whose browser is on a screen and has no port, with that page as the site `local`. */
async function setUp(ownWorld: (options: WorldOptions) => Promise<World>, link: 'extension' | 'pipe') {
  const [{ display }, page] = await Promise.all([startDesktop(), startSignInPage()]);
  const world = await ownWorld({ managed: { link, personPort: null }, env: { DISPLAY: display }, cold: true });
  mkdirSync(world.paths.sites, { recursive: true, mode: 0o700 });
  writeFileSync(join(world.paths.sites, 'local.json'), JSON.stringify({ newChatUrl: page.url }));
  await world.surf(['up']);
  return { world, page };
}

async function parkedRound(world: World, prompt: string) {
  world.site.set({ access: 'login' });
  const round = await world.settled(await world.ask(prompt));
  expect(round.error?.code).toBe('signed_out');
  return round;
}

onScreen('over the extension, a person signs in in a tab that nothing attaches to', async ({ ownWorld, prompt }) => {
  const { world, page } = await setUp(ownWorld, 'extension');
  const round = await parkedRound(world, prompt);
  const browser = managedBrowser(world);

  await world.call('login', { provider: 'local' });
  const { tab_id, window } = await world.call('login', { provider: 'chatgpt' });

  await expect.poll(() => page.seen, PATIENT).toEqual(['false']);
  world.site.set({ access: 'open' });
  expect((await world.ended(round.id)).response).toBe(`You said: ${prompt}`);
  // Only a lease attaches to a tab of ours, and each raises the tab's epoch.
  const [tab] = await world.redis().keys(`*:tab:${tab_id}`);
  expect(await world.redis().hmget(tab!, 'target', 'epoch')).toEqual([expect.any(String), null]);
  expect([window, managedBrowser(world)]).toEqual(['linked', browser]);
});

onScreen.for(['quitting', '--done'])(
  'over the pipe, a person signs in with no pipe, and rounds go on after %s',
  async (ending, { ownWorld, prompt }) => {
    const { world, page } = await setUp(ownWorld, 'pipe');
    const parked = await parkedRound(world, prompt);

    expect((await world.surf(['login', 'chatgpt'])).stdout).toContain('nothing controls');
    const browser = managedBrowser(world)!;
    await world.call('login', { provider: 'local' });
    const later = await world.ask('Later', { provider: 'claude' });

    await expect.poll(() => page.seen, PATIENT).toEqual(['false']);
    expect(commandLineOf(browser.pid)).toContain('--user-data-dir');
    expect(commandLineOf(browser.pid)).not.toMatch(/--remote-debugging|--load-extension=\S*surf/);
    await expect
      .poll(async () => (await world.status(later)).waiting?.message ?? '', PATIENT)
      .toMatch(/open for signing in.*--done/);
    expect(managedBrowser(world)?.pid).toBe(browser.pid);

    world.site.set({ access: 'open' });
    if (ending === 'quitting') signal(browser, 'SIGINT');
    else expect(await world.surf(['login', 'chatgpt', '--done'])).toMatchObject({ code: 0 });

    expect((await world.ended(parked.id)).response).toBe(`You said: ${prompt}`);
    expect((await world.ended(later)).response).toBe('You said: Later');
    expect([world.sends(prompt).length, managedBrowser(world)?.link]).toEqual([1, 'pipe']);
  },
);

onScreen('over the pipe, a running round keeps its browser, and the person is told', async ({ ownWorld, prompt }) => {
  const { world, page } = await setUp(ownWorld, 'pipe');
  const { pause, open } = gate();
  world.site.script(prompt, { steps: [say('First, '), pause, say('second.'), MARKED] });
  const id = await world.ask(prompt);
  await expect.poll(async () => (await world.status(id)).step, PATIENT).toBe('awaiting');
  const browser = managedBrowser(world);

  expect((await world.surf(['login', 'local'])).stderr).toContain(`Round ${id} needs this browser`);

  await expect.poll(() => page.seen, PATIENT).toEqual(['true']);
  open();
  expect([(await world.ended(id)).response, managedBrowser(world)]).toEqual(['First, second.', browser]);
});
