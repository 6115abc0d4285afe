import { expect } from 'vitest';
import { wake } from '../../src/browser/hub/wake.ts';
import { withSession } from '../../src/browser/links/isolated-world.ts';
import type { RoundView } from '../../src/contract/rounds/views.ts';
import type { TabInfo } from '../support/browser.ts';
import type { World } from '../support/world.ts';

export const NEW_CHAT = 'https://chatgpt.com/';

/** The one open tab at an address, once its page has a composer. */
export async function tabAt({ person }: World, url: string): Promise<TabInfo> {
  let tab: TabInfo | undefined;
  const hasComposer = async (): Promise<boolean> => {
    const there = (await person.busyTabs()).filter((one) => one.url === url);
    [tab] = there;
    return there.length === 1 && person.evaluate(tab!, '!!document.querySelector("[contenteditable], textarea")');
  };
  await expect.poll(hasComposer).toBe(true);
  return tab!;
}

/** A captured round, and how it came by its page: `kept`, `preloaded`, or null for a load of its own. */
export async function captured(world: World, id: string): Promise<RoundView & { page: string | null }> {
  const round = await world.ended(id);
  expect(round.state).toBe('captured');
  return { ...round, page: (await world.timeline(id)).find(({ event }) => event === 'page.ready')!.detail };
}

export const ask = async (world: World, prompt: string, input = {}) => captured(world, await world.ask(prompt, input));

export const follow = async (world: World, { id }: RoundView, prompt: string) =>
  captured(world, (await world.call('follow', { id, prompt, key: prompt })).id);

/** A first round, and the two tabs that wait after it. */
export async function warmUp(world: World, prompt: string) {
  const first = await ask(world, `Before ${prompt}`);
  const [kept, spare] = [await tabAt(world, first.conversation_url!), await tabAt(world, NEW_CHAT)];
  // A tab leaves the list once it has begun to wait.
  const listed = async () => (await world.call('tab.list')).map(({ targetId }: TabInfo) => targetId);
  await expect.poll(listed).not.toContain(kept.targetId);
  return { first, kept, spare };
}

export const isOpen = async ({ person }: World, { targetId }: TabInfo): Promise<boolean> =>
  (await person.tabs()).some((tab) => tab.targetId === targetId);

const COMPOSER = 'document.querySelector("[data-sim=editor]")';

export const draftIn = ({ person }: World, tab: TabInfo) => person.evaluate(tab, `${COMPOSER}.textContent`);

/** Types in a tab without bringing it to the front, so that only its page can tell. */
export async function typeIn(world: World, tab: TabInfo, text: string): Promise<void> {
  const cdp = await world.person.cdp();
  await withSession(cdp, tab.targetId, async (sessionId) => {
    await wake(cdp, sessionId, 30_000);
    await world.person.evaluate(tab, `${COMPOSER}.focus()`);
    await cdp.call('Input.insertText', { text }, sessionId);
    await expect.poll(() => draftIn(world, tab)).toBe(text);
  });
  await expect.poll(() => world.person.evaluate(tab, 'document.hidden')).toBe(true);
}
