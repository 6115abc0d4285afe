import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect } from 'vitest';
import { isFullRun, testWith } from '../support/fixtures.ts';
import { receiveNotices } from '../support/notices.ts';
import { stalledRound } from '../support/stories.ts';
import type { World } from '../support/world.ts';

const notices = await receiveNotices();
const test = testWith({
  link: 'extension',
  otherExtension: join(import.meta.dirname, '../support/password-manager'),
  env: { ...notices.env, SURF_ACCOUNT_CONCURRENCY: '1' },
});

const SITE = 'https://chatgpt.com/';
const showMenuOn = async ({ person }: World, value: string) =>
  (await person.cdp()).call('Storage.setCookies', { cookies: [{ name: 'menu', value, url: SITE }] });
const tell = ({ person }: World, tab: { targetId: string }, what: 'show-menu' | 'hide-menu') =>
  person.evaluate(tab, `dispatchEvent(new Event('${what}'))`);
const leases = async (world: World, id: string) =>
  (await world.timeline(id)).filter(({ event }) => event === 'leased').length;
const menus = async ({ person }: World) =>
  (await (await person.cdp()).call('Target.getTargets')).targetInfos.filter(({ url }) => url.endsWith('/menu.html'));

afterEach<{ world: World }>(async ({ world }) => {
  await showMenuOn(world, 'never');
  // The engine may close a round's tab first.
  for (const tab of await world.person.busyTabs()) await world.person.close(tab).catch(() => {});
  await expect.poll(() => world.person.busyTabs()).toEqual([]);
});

test.for(['load', 'focusin', 'mousedown', 'click'])(
  'a round gets past a frame that comes on %s, and is sent once',
  async (when, { world, prompt }) => {
    await showMenuOn(world, when);

    const round = await world.settled(await world.ask(prompt));

    expect(round).toMatchObject({ state: 'captured', response: `You said: ${prompt}` });
    expect(world.sends(prompt)).toHaveLength(1);
    // Around the click, the answer may be whole before Chrome detaches.
    if (when === 'load' || when === 'focusin') expect(await leases(world, round.id)).toBeGreaterThan(1);
  },
);

test.runIf(isFullRun)('a file that was attached before the frame came is sent once', async ({ world, prompt }) => {
  await showMenuOn(world, 'focusin');
  writeFileSync(join(world.folder, 'notes.txt'), 'Notes.');

  const { json } = await world.surf(['ask', prompt, '--file', 'notes.txt', '--json']);

  expect(json).toMatchObject({ state: 'captured', attachments: [{ name: 'notes.txt' }] });
  expect(world.sends(prompt)).toMatchObject([{ files: [{ name: 'notes.txt' }] }]);
});

test('a round gets past frames at load and in the middle of its answer', async ({ world, prompt }) => {
  await showMenuOn(world, 'load');
  const { id, goOn, whole } = await stalledRound(world, prompt);
  const before = await leases(world, id);

  await tell(world, await world.person.siteTab(), 'show-menu');
  await expect.poll(() => leases(world, id)).toBeGreaterThan(before);
  goOn();

  expect(await world.settled(id)).toMatchObject(whole);
  expect(world.sends(prompt)).toHaveLength(1);
});

test('browser commands get past the frame in a tab that surf opened', async ({ world }) => {
  await showMenuOn(world, 'load');
  const { id: tab_id } = await world.call('tab.new', { url: 'about:blank' });

  await world.call('go', { tab_id, url: SITE });

  expect(await world.call('page.state', { tab_id })).toMatchObject({ url: SITE });
  // The frame may load only after a command has ended, and is then emptied by the next.
  await expect.poll(() => world.call('page.state', { tab_id }).then(() => menus(world))).toEqual([]);
});

test("in the person's tab the frame stays, and the round is parked until it goes", async ({ world, prompt }) => {
  await showMenuOn(world, 'load');
  const theirs = { targetId: await world.person.open(SITE, true) };
  await expect.poll(() => menus(world)).toHaveLength(1);
  const { id: tab_id } = (await world.call('tab.list')).find(({ url }: { url: string }) => url === SITE);
  const remedy = { code: 'extension_conflict', hint: expect.stringContaining('Site access') };

  const { json: parked, code } = await world.surf(['ask', prompt, '--tab-id', String(tab_id), '--json']);

  expect([code, parked]).toMatchObject([4, { state: 'needs_human', sent: 'no', error: remedy }]);
  expect((await world.surf(['read', '--tab-id', String(tab_id), '--json'])).json.error).toMatchObject(remedy);
  expect((await world.surf(['doctor', '--json'])).json.checks).toContainEqual(
    expect.objectContaining({ ok: false, detail: expect.stringContaining('extension_conflict') }),
  );
  await showMenuOn(world, 'never');
  // The account has one slot.
  expect((await world.settled(await world.ask(`Beside ${prompt}`))).state).toBe('captured');
  expect(await menus(world)).toHaveLength(1);

  await tell(world, theirs, 'hide-menu');
  expect((await world.ended(parked.id)).state).toBe('captured');
  expect(world.sends(prompt)).toHaveLength(1);
  await expect.poll(() => notices.of(parked.id)).toEqual(['round.needs_human extension_conflict']);
});

test.runIf(isFullRun)(
  'a frame that keeps coming parks the round, which goes on once it stops',
  { timeout: 180_000 },
  async ({ world, prompt }) => {
    const { id, goOn, whole } = await stalledRound(world, prompt);
    await showMenuOn(world, 'always');

    expect(await world.settled(id)).toMatchObject({ state: 'needs_human', error: { code: 'extension_conflict' } });
    await showMenuOn(world, 'never');
    goOn();

    expect(await world.ended(id)).toMatchObject(whole);
    expect(world.sends(prompt)).toHaveLength(1);
  },
);
