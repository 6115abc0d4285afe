import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'vitest';
import { exchange } from '../../src/client/exchange.ts';
import { build } from '../../src/contract/protocol.ts';
import { askChrome, killHost, POPUP_URL, reloadExtension, stopWorker } from '../support/extension.ts';
import { gate, isFullRun, testWith } from '../support/fixtures.ts';
import { stalledRound } from '../support/stories.ts';
import type { World } from '../support/world.ts';

const test = testWith({ link: 'extension' });

const caller = { build, settings: {} };
const connections = (world: World) => world.logTail(1e6).split('An extension has connected').length;
const groupedUrls = ({ person }: World): Promise<string[]> =>
  askChrome(
    person,
    `chrome.tabGroups.query({ title: 'surf' }).then(async (groups) =>
      (await chrome.tabs.query({})).filter((tab) => groups.some(({ id }) => id === tab.groupId)).map(({ url }) => url))`,
  );

test("a round runs in the group, in the person's login, and leaves them signed in (F24)", async ({ world, prompt }) => {
  const { person, site } = world;
  site.set({ rotatesLogin: true });
  const theirs = { targetId: await person.open('https://chatgpt.com/') };
  const shown = async (text: string) =>
    expect.poll(() => person.evaluate(theirs, 'document.title').catch(() => '')).toContain(text);
  await shown('ChatGPT');
  const [first] = (await person.send(theirs, 'Network.getCookies')).cookies;

  const { id, goOn, whole } = await stalledRound(world, prompt);
  await expect.poll(() => groupedUrls(world)).toEqual([(await world.status(id)).conversation_url]);
  goOn();
  expect(await world.settled(id)).toMatchObject({ ...whole, capture: 'stream' });
  await expect.poll(() => person.busyTabs()).toMatchObject([theirs]);

  await person.send(theirs, 'Page.navigate', { url: 'https://chatgpt.com/' });
  expect(site.conditions.access).toBe('open');
  const home = execFileSync('find', [world.paths.home, '-type', 'f', '-exec', 'cat', '{}', '+'], { maxBuffer: 1e8 });
  expect(home.includes('rotating-token')).toBe(false);
  // A copy of the cookie would have ended the login.
  await person.send(theirs, 'Network.setCookie', { name: first.name, value: first.value, url: 'https://chatgpt.com/' });
  await person.send(theirs, 'Page.navigate', { url: 'https://chatgpt.com/' });
  expect(site.conditions.access).toBe('login');
  await person.close(theirs);
});

test.for([
  ['its worker is stopped', ({ person }: World) => stopWorker(person)],
  ['it is reloaded', ({ person }: World) => reloadExtension(person)],
  ['its host is killed', ({ paths }: World) => killHost(paths)],
  ['the daemon is killed', (world: World) => world.signal('daemon', 'SIGKILL')],
] as const)('the extension is back unaided if %s, idle or mid-answer (F48)', async ([, strike], { world, prompt }) => {
  const strikeAndWait = async () => {
    const before = connections(world);
    await strike(world);
    await expect.poll(() => connections(world)).toBeGreaterThan(before);
  };
  await strikeAndWait();
  const { id, goOn, whole } = await stalledRound(world, prompt);
  const loads = world.site.pageLoads.length;

  await strikeAndWait();
  await expect.poll(async () => (await world.timeline(id)).at(-1)?.event).toBe('conversation.reopened');
  goOn();

  expect(await world.settled(id)).toMatchObject(whole);
  // In the same tab, which was not even loaded again.
  expect([world.sends(prompt).length, world.site.pageLoads.length]).toEqual([1, loads]);
  await expect.poll(() => world.person.busyTabs()).toEqual([]);
});

test('a command in flight at a reload has an unknown outcome, and is not made again (F48)', async ({ world }) => {
  const { person } = world;
  const { tab_id } = await world.call('login', { provider: 'chatgpt' });
  await expect.poll(async () => person.evaluate(await person.siteTab(), 'document.title')).toContain('ChatGPT');
  const tab = await person.siteTab();
  // The press is not acknowledged until the site has answered, which the test sees coming and holds up.
  const held = gate();
  world.site.script('Held', { beforeAccepting: held.opened, rejections: [{ status: 400, detail: 'No.' }] });
  await person.evaluate(
    tab,
    `presses = 0; addEventListener('mousedown', () => {
      presses++;
      const request = new XMLHttpRequest();
      request.open('POST', '/backend-api/v9/threads/say', false);
      request.send(JSON.stringify({ key: 'key', say: 'Held' }));
    }, true)`,
  );
  const pictured = new Promise((resolve) => {
    void exchange(world.paths.socket, { command: 'tab.view', input: { tab_id }, caller }, resolve);
  });
  await pictured;
  const requested = once(world.site.events, 'request');
  const press = { type: 'mousedown', x: 5, y: 5, button: 'left', clicks: 1, modifiers: 0 };
  const outcome = world.call('tab.input', { tab_id, events: [press] }).catch(String);
  await requested;

  await world.surf(['extension.reload']);
  held.open();

  expect(await outcome).toMatch(/\[outcome_unknown] .*unknown/);
  expect(await person.evaluate(tab, 'presses')).toBe(1);
  await person.close(tab);
});

test.runIf(isFullRun)('a tab that the browser has discarded is loaded again for a command', async ({ world }) => {
  const { id } = await world.call('tab.new', { url: 'https://chatgpt.com/' });
  await expect.poll(() => askChrome(world.person, `chrome.tabs.get(${id}).then((tab) => tab.status)`)).toBe('complete');
  const tab = await askChrome(world.person, `chrome.tabs.discard(${id})`);
  expect(tab.discarded).toBe(true);
  await world.call('wait.element', { tab_id: tab.id, selector: 'main' });
  expect(await world.call('page.state', { tab_id: tab.id })).toMatchObject({ url: 'https://chatgpt.com/' });
  await world.call('tab.close', { tab_id: tab.id });
});

test('the popup shows a round, copies its tab, and keeps us off that until it is returned', async ({ world }) => {
  const { person } = world;
  const prompt = '<b>Bold</b> question.';
  const { id, goOn, whole } = await stalledRound(world, prompt);
  const popup = { targetId: await person.open(POPUP_URL) };
  const text = () => person.evaluate(popup, 'document.body?.innerText');
  const press = (label: string) =>
    person.send(popup, 'Runtime.evaluate', {
      userGesture: true,
      expression: `[...document.querySelectorAll('button')].findLast((one) => one.textContent === '${label}').click()`,
    });
  const tabId = await askChrome(person, `chrome.tabs.query({ url: 'https://*/*' }).then(([tab]) => tab.id)`);
  const { profile } = await world.status(id);

  await expect.poll(text).toMatch(new RegExp(`Connected[^]+${profile}[^]+${prompt}\\s+Answering\\s*Tab ${tabId}`));
  await press('Copy id');
  await (await person.cdp()).call('Browser.grantPermissions', { permissions: ['clipboardReadWrite'] });
  await expect.poll(() => person.evaluate(popup, 'navigator.clipboard.readText()')).toBe(String(tabId));

  await press('Take back');
  await expect.poll(async () => (await world.status(id)).waiting?.code).toBe('browser_tab_taken');
  await expect.poll(text).toContain('Waits for you');
  await person.close(popup);
  await world.surf(['extension.reload']);
  goOn();
  const refusals = () => world.logTail(1e6).split('has been taken back').length;
  await expect.poll(refusals).toBeGreaterThan(refusals());
  expect([(await person.siteTab()).attached, await groupedUrls(world)]).toEqual([false, []]);
  expect((await world.status(id)).state).toBe('awaiting');

  popup.targetId = await person.open(POPUP_URL);
  await expect.poll(text).toContain('Return');
  await press('Return');
  expect(await world.settled(id)).toMatchObject(whole);
  expect(world.sends(prompt)).toHaveLength(1);
  expect((await world.surf(['swlogs'])).stdout).toContain(`Tab ${tabId} was taken back.`);
  await person.close(popup);
});

test.runIf(isFullRun)(
  'a round waits for a browser that was closed, and goes on when it is opened',
  async ({ world, prompt }) => {
    const { id, goOn, whole } = await stalledRound(world, prompt);
    const { profile } = await world.status(id);

    world.signal('browser', 'SIGKILL');
    const next = await world.ask(`After ${prompt}`);
    for (const one of [id, next])
      await expect.poll(async () => (await world.status(one)).waiting?.code).toBe('browser_unreachable');
    goOn();
    await world.restartBrowser();

    expect(await world.settled(id)).toMatchObject(whole);
    expect(await world.settled(next)).toMatchObject({ state: 'captured', profile });
    expect(world.sends(prompt)).toHaveLength(1);
  },
);
