import { once } from 'node:events';
import { readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect } from 'vitest';
import { chromeAddress, launchChrome } from '../../src/browser/links/chrome.ts';
import { openPipeLink } from '../../src/browser/links/pipe-link.ts';
import { isAlive, ProcessFile, signal } from '../../src/home/processes.ts';
import { programsWithout } from '../engine/support.ts';
import { gate, MARKED, say, test } from '../support/fixtures.ts';
import { holderSocket, launches, listeningPorts, managedBrowser } from '../support/managed.ts';
import type { World } from '../support/world.ts';

const links = ['extension', 'pipe'] as const;
const PATIENT = { timeout: 60_000 };

/** Starts a round, and returns once the site has paused in its answer. */
async function pausedRound(world: World, prompt: string) {
  const { pause, open } = gate();
  world.site.script(prompt, { steps: [say('First, '), pause, say('second.'), MARKED] });
  const id = await world.ask(prompt);
  await expect.poll(async () => (await world.status(id)).conversation_url, PATIENT).toBeTruthy();
  return async () => {
    open();
    expect([(await world.ended(id)).response, world.sends(prompt).length]).toEqual(['First, second.', 1]);
  };
}

test.for(links)('over the %s, an idle browser quits, and comes back with its logins', async (link, { ownWorld }) => {
  const world = await ownWorld({ managed: { link }, env: { SURF_BROWSER_IDLE_MINUTES: '0.02' } });
  const finish = await pausedRound(world, 'Slow');
  const first = managedBrowser(world)!;
  const cookie = { value: 'kept', domain: 'chatgpt.com' };
  const cookies = [
    { ...cookie, name: 'lasting', expires: Date.now() / 1000 + 3600 },
    { ...cookie, name: 'session' },
  ];
  await (await world.person.cdp()).call('Storage.setCookies', { cookies });
  await world.call('session.ensure', { name: 'work' });
  // A second browser, which nothing needs, shows that the idle time has passed.
  const outlastIdleTime = async () => {
    const other = () => new ProcessFile(`${world.paths.run}/browser.other.json`).living();
    await world.call('tab.list', { profile: 'other' });
    await expect.poll(other, PATIENT).toBeUndefined();
  };
  const profile = (await world.call('profiles')).profiles[0].name;
  await world.call('login', { provider: 'chatgpt', profile: 'other', done: true });
  await finish();
  await outlastIdleTime();
  expect(managedBrowser(world)).toEqual(first);

  await world.call('session.close', { name: 'work' });
  await expect.poll(() => [first, first.holder].some((one) => one && isAlive(one)), PATIENT).toBe(false);

  const before = launches(world);
  await world.call('session.ensure', { name: 'later', profile });
  const kept = (await (await world.person.cdp()).call('Storage.getCookies')).cookies.map(({ name }) => name);
  expect(kept).toEqual(expect.arrayContaining(['lasting', 'session']));
  expect([managedBrowser(world)?.link, launches(world) - before]).toEqual([link, 1]);
  expect((await world.person.tabs()).map(({ url }) => url)).toEqual(['about:blank', 'about:blank']);
});

test('rounds that arrive as the browser goes idle are not disturbed', async ({ ownWorld }) => {
  const env = { SURF_BROWSER_IDLE_MINUTES: '0.0001', SURF_REAP_SECONDS: '0.1' };
  const world = await ownWorld({ managed: true, env });
  const quits = () => world.logTail(1e6).split('Quitting a browser').length;
  for (let round = 0; round < 4; round++) {
    const id = await world.ask(`Round ${round}`);
    const before = quits();
    expect((await world.ended(id)).response).toBe(`You said: Round ${round}`);
    expect((await world.timeline(id)).map(({ step }) => step)).not.toContain('recovering');
    await expect.poll(quits, { ...PATIENT, interval: 5 }).toBeGreaterThan(before);
  }
});

test('a new client of the holder finds nothing of a frozen one', async ({ ownWorld, prompt }) => {
  const world = await ownWorld({ managed: { link: 'pipe', personPort: null }, env: { SURF_FREEZE_SECONDS: '600' } });
  const finish = await pausedRound(world, prompt);
  const browser = managedBrowser(world);
  const daemon = world.signal('daemon', 'SIGSTOP')!;
  const halfway = connect(holderSocket(world)).on('error', () => {});
  await new Promise((written) => halfway.write('{"id":1,"method":"Browser.cl', written));
  const dropped = once(halfway.resume(), 'close').catch(() => {});

  const socket = connect(holderSocket(world));
  const { cdp } = await openPipeLink({ toBrowser: socket, fromBrowser: socket }, '', {
    callMs: 30_000,
    freezeSeconds: 60,
  });
  await dropped;
  const { targetInfos } = await cdp.call('Target.getTargets', { filter: [{ type: 'page' }] });

  expect(targetInfos.map(({ attached }) => attached)).toEqual([false, false]);
  signal(daemon, 'SIGCONT');
  await finish();
  expect(managedBrowser(world)).toEqual(browser);
});

test.for(['SIGKILL', 'SIGSTOP'] as const)('%s of the holder loses no round', async (name, { ownWorld, prompt }) => {
  const world = await ownWorld({ managed: { link: 'pipe', personPort: null } });
  const finish = await pausedRound(world, prompt);
  const browser = managedBrowser(world)!;
  signal(browser.holder!, name);
  await finish();
  expect([browser, browser.holder!].map(isAlive)).toEqual([false, false]);
});

test('a browser that ignores the extension in silence is linked over the pipe, and remembered', async ({
  ownWorld,
}) => {
  const world = await ownWorld({ managed: { link: 'silent pipe', personPort: null } });
  for (const [prompt, starts] of [
    ['One', 2],
    ['Two', 3],
  ] as const) {
    expect((await world.surf(['ask', prompt])).stdout).toBe(`You said: ${prompt}\n`);
    expect([managedBrowser(world)?.link, launches(world)]).toEqual(['pipe', starts]);
    await world.surf(['cdp', 'stop']);
  }
});

test.for(links)('over the %s, cdp start waits for running rounds, then opens a port', async (link, { ownWorld }) => {
  const world = await ownWorld({ managed: { link, personPort: null } });
  const finish = await pausedRound(world, 'Slow');
  const first = managedBrowser(world);
  expect((await world.surf(['cdp', 'status', '--json'])).json).toMatchObject({ running: true, url: null });
  expect((await world.surf(['cdp', 'env'])).stderr).toContain('surf cdp start');

  expect((await world.surf(['cdp', 'start', '--json'])).json.error.code).toBe('tab_busy');
  expect(managedBrowser(world)).toEqual(first);
  await finish();

  const { url, pid } = (await world.surf(['cdp', 'start', '--json'])).json;
  expect((await fetch(`${url}/json/version`)).status).toBe(200);
  expect((await world.surf(['ask', 'Hello'])).stdout).toBe('You said: Hello\n');
  expect(managedBrowser(world)?.pid).toBe(pid);
});

test('a browser that 0.1.0 left with a port is replaced, but not under a round', async ({ ownWorld, prompt }) => {
  const world = await ownWorld({ managed: { personPort: null }, cold: true });
  const profileDir = world.paths.browserProfile;
  await world.surf(['up']);
  await world.surf(['down']);
  const old = await launchChrome({ program: world.env.SURF_CHROME!, profileDir, display: 'headless', port: 0 });
  ProcessFile.of(world.paths, 'browser').write(old);
  await chromeAddress(old, profileDir);
  // This engine does not look at its browsers before the test ends.
  await world.surf(['up'], { env: { SURF_REAP_SECONDS: '600' } });
  const finish = await pausedRound(world, prompt);
  await world.surf(['down']);

  await world.surf(['up']);
  expect((await world.surf(['ask', 'Meanwhile'])).stdout).toBe('You said: Meanwhile\n');
  expect([isAlive(old), listeningPorts(world).length]).toEqual([true, 1]);
  await finish();

  await expect.poll(() => isAlive(old), PATIENT).toBe(false);
  expect((await world.surf(['ask', 'Hello'])).stdout).toBe('You said: Hello\n');
  expect([managedBrowser(world)?.link, listeningPorts(world)]).toEqual(['extension', []]);
});

test('a browser that cannot start is quoted, with a remedy, and the round waits for it', async ({ ownWorld }) => {
  const world = await ownWorld({ managed: true });
  const launcher = readFileSync(world.env.SURF_CHROME!);
  const said = 'chrome: error while loading shared libraries: libnss3.so';
  writeFileSync(world.env.SURF_CHROME!, `#!/bin/sh\necho '${said}' >&2\nexit 127\n`);
  const shown = new RegExp(`${said}[^]+Install the library`);

  const id = await world.ask('Hello');

  await expect.poll(async () => (await world.status(id)).waiting?.message ?? '', PATIENT).toMatch(shown);
  expect((await world.surf(['doctor'])).stdout).toMatch(shown);
  expect((await world.surf(['cdp', 'start'])).stderr).toMatch(shown);
  writeFileSync(world.env.SURF_CHROME!, launcher);
  expect((await world.ended(id)).response).toBe('You said: Hello');
  expect(managedBrowser(world)?.link).toBe('extension');
});

test.for(links)('over the %s, a page is given its emulated place, and incognito opens', async (link, { ownWorld }) => {
  const world = await ownWorld({ managed: { link, personPort: null } });
  const where =
    'new Promise((give, fail) => navigator.geolocation.getCurrentPosition((at) => give(at.coords.latitude), fail))';
  for (const session of ['first', 'restarted']) {
    const surf = (...args: string[]) => world.surf([...args, '--session', session]);
    await surf('go', 'https://chatgpt.com/');
    await surf('emulate.geo', '--lat', '48', '--lon', '2');
    expect((await surf('js', `return ${where}`)).stdout).toContain('48');
    expect(await world.surf(['window.new', '--incognito'])).toMatchObject({ code: 0 });
    await world.surf(['cdp', 'stop']);
  }
});

test('a profile is opened by the browser that made it, not by one that failed or came later', async ({ ownWorld }) => {
  const PATH = programsWithout(/chrom|brave|edge|vivaldi/);
  const world = await ownWorld({ managed: true, cold: true, env: { PATH, SURF_CHROME: undefined } });
  const broken = join(PATH, 'google-chrome');
  const installBroken = () => writeFileSync(broken, '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  symlinkSync(join(world.folder, 'chrome'), join(PATH, 'brave'));
  installBroken();
  expect((await world.surf(['tab.list'])).stderr).toContain('did not start');
  rmSync(broken);
  expect((await world.surf(['ask', 'One'])).stdout).toBe('You said: One\n');
  await world.surf(['cdp', 'stop']);

  installBroken();

  expect((await world.surf(['ask', 'Two'])).stdout).toBe('You said: Two\n');
});

test("a browser behind a script that waits for it, as Brave's does, keeps a new login", async ({ ownWorld }) => {
  const world = await ownWorld({ managed: true });
  const launcher = world.env.SURF_CHROME!;
  writeFileSync(launcher, readFileSync(launcher, 'utf8').replace(/^exec (.+)/m, '$1 || true'));
  const cookies = [{ name: 'login', value: 'new', domain: 'chatgpt.com', expires: Date.now() / 1000 + 3600 }];
  await world.call('tab.list');
  await (await world.person.cdp()).call('Storage.setCookies', { cookies });

  await world.surf(['cdp', 'stop']);

  await world.call('tab.list');
  expect((await (await world.person.cdp()).call('Storage.getCookies')).cookies).toMatchObject([{ name: 'login' }]);
});
