import { expect } from 'vitest';
import { isFullRun, testWith } from '../support/fixtures.ts';
import { receiveNotices } from '../support/notices.ts';
import { stalledRound } from '../support/stories.ts';
import type { World } from '../support/world.ts';

const notices = await receiveNotices();
const test = testWith({ env: notices.env });

/** Whether the browser ever reported a debugger on the tab, during twelve checks: the tenth would reload it. */
async function wasAttached(world: World, tabId: number): Promise<boolean> {
  const checks = async () => Number(await world.redis().hget(`{surf}:tab:${tabId}`, 'epoch'));
  const isAttached = async () => (await world.person.siteTab()).attached;
  // A check that began before the tab was shown may still attach.
  const first = await checks();
  await expect.poll(checks).toBeGreaterThan(first);
  await expect.poll(isAttached).toBe(false);
  for (const until = (await checks()) + 12; (await checks()) < until;) if (await isAttached()) return true;
  return false;
}

test.for([
  ['challenge', 'human_check', 'yes'],
  ['login', 'signed_out', 'no'],
] as const)(
  'no debugger is on a %s page while the person is at it',
  async ([access, code, sent], { world, prompt }) => {
    const { person, site } = world;
    await expect.poll(() => person.busyTabs()).toEqual([]);
    const running = sent === 'yes' ? await stalledRound(world, prompt) : undefined;
    site.set({ access });
    if (running) await person.send(await person.siteTab(), 'Page.reload');
    const parked = await world.settled(running?.id ?? (await world.ask(prompt)));
    expect(parked).toMatchObject({ sent, error: { code } });

    await world.call('tab.show', { id: parked.id });
    // An agent looks at what has stopped its round.
    const { id: tab_id } = (await world.call('tab.list')).find(({ url }: { url: string }) => url.startsWith('https:'));
    await world.call('page.state', { tab_id });
    expect(await wasAttached(world, parked.tab_id!)).toBe(false);

    running?.goOn();
    await person.evaluate(await person.siteTab(), 'document.forms[0].submit()');
    expect(await world.ended(parked.id)).toMatchObject({ state: 'captured', response: `You said: ${prompt}` });
    expect(world.sends(prompt)).toHaveLength(1);
  },
);

test('a finished answer that the page goes on redrawing is taken once it is still', async ({ world, prompt }) => {
  const { person, site } = world;
  await expect.poll(() => person.busyTabs()).toEqual([]);
  site.set({ wire: 'novel', enciphersReply: true });
  const { id, goOn } = await stalledRound(world, prompt);
  // As a page that typesets formulas does, though without a break.
  const redraw = `const { port1, port2 } = new MessageChannel(), until = performance.now() + 6000;
    const mark = document.createElement('span');
    port1.onmessage = () => {
      if (performance.now() > until) return mark.remove();
      mark.textContent = Math.random();
      if (!mark.isConnected) [...document.querySelectorAll('p')].findLast((p) => /^You said/.test(p.textContent))?.prepend(mark);
      port2.postMessage(0);
    };
    port2.postMessage(0);`;
  await person.evaluate(await person.siteTab(), redraw);
  goOn();

  expect(await world.settled(id)).toMatchObject({ state: 'captured', response: expect.stringContaining(prompt) });
});

test.runIf(isFullRun)(
  'a closed browser gives one notice for a running round, and one for the queue, through crashes',
  { timeout: 300_000 },
  async ({ ownWorld, prompt }) => {
    const world = await ownWorld({ link: 'extension', env: notices.env });
    const { id, goOn, whole } = await stalledRound(world, prompt);

    const deaths = ['before', 'after'].map((side) => world.sabotage(`${side}:attempt.failed`));
    world.signal('browser', 'SIGKILL');
    await expect.poll(async () => (await world.status(id)).waiting?.code).toBe('browser_unreachable');
    const queued = [await world.ask(`Second ${prompt}`), await world.ask(`Third ${prompt}`)];
    const once = ['round.waiting browser_unreachable'];
    await expect.poll(() => [id, ...queued].map(notices.of), { timeout: 240_000 }).toEqual([once, once, []]);
    expect(deaths.map((hasDied) => hasDied())).toEqual([true, true]);
    goOn();
    await world.restartBrowser();

    expect(await world.settled(id)).toMatchObject(whole);
    for (const one of queued) expect((await world.settled(one)).state).toBe('captured');
    expect([id, ...queued].map(notices.of)).toEqual([once, once, []]);
  },
);
