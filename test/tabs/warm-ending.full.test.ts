import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { managedBrowser } from '../support/managed.ts';
import { ask, follow, NEW_CHAT, tabAt, typeIn, warmUp } from './warm.ts';

const brief = { warm: true, env: { SURF_WARM_TAB_SECONDS: '8' } };

test.for(['cdp', 'extension'] as const)(
  'warm tabs close in time over %s: when idle, after a crash, and after `surf down`',
  async (link, { ownWorld }) => {
    const world = await ownWorld({ ...brief, link });
    const endings = {
      idle: async () => {},
      crash: async () => world.signal('daemon', 'SIGKILL'),
      down: () => world.surf(['down']),
    };
    for (const [name, end] of Object.entries(endings)) {
      await warmUp(world, name);
      await end();
      await expect.poll(() => world.person.busyTabs()).toEqual([]);
    }
    expect(world.site.pageLoads).toHaveLength(6);
  },
);

test('a tab that the user has typed in outlasts the others, with no engine too', async ({ ownWorld, prompt }) => {
  const world = await ownWorld(brief);
  const { kept } = await warmUp(world, prompt);
  await world.surf(['down']);
  await typeIn(world, kept, 'My own words');

  await expect.poll(() => world.person.busyTabs()).toMatchObject([{ targetId: kept.targetId }]);
});

test('a tab that a round has taken does not close itself', async ({ ownWorld, prompt }) => {
  const world = await ownWorld(brief);
  const { first } = await warmUp(world, prompt);
  const hasSpareClosed = async () => (await world.person.busyTabs()).every(({ url }) => url !== NEW_CHAT);
  const spareClosed = async () => await expect.poll(hasSpareClosed).toBe(true);
  world.site.script(prompt, {
    steps: [
      { kind: 'pause', until: spareClosed() },
      { kind: 'pause', until: 4000 },
      { kind: 'text', text: 'Late.\n\nMARKER' },
    ],
  });

  expect(await follow(world, first, prompt)).toMatchObject({ page: 'kept', response: 'Late.' });
  expect(world.site.pageLoads).toEqual(['/', '/']);
});

test.for(['extension', 'pipe'] as const)(
  'a managed browser has warm tabs over its %s, and still quits when idle',
  async (link, { ownWorld, prompt }) => {
    const world = await ownWorld({ warm: true, managed: { link }, env: { SURF_BROWSER_IDLE_MINUTES: '0.15' } });
    const { first } = await warmUp(world, prompt);

    const rounds = [await follow(world, first, prompt), await ask(world, `Other ${prompt}`)];
    await tabAt(world, NEW_CHAT);

    expect(rounds).toMatchObject([{ page: 'kept' }, { page: 'preloaded' }]);
    await expect.poll(() => managedBrowser(world)).toBeUndefined();
  },
);
