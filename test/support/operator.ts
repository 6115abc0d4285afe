import { once } from 'node:events';
import { join } from 'node:path';
import { chromium, type BrowserContextOptions } from 'playwright-core';
import { startBrowser } from './browser.ts';
import type { World } from './world.ts';

/** A second browser, for the person who watches. Like the engine's, it can reach loopback and nothing else. */
export async function startOperator(world: World) {
  const browser = await startBrowser(join(world.folder, 'operator'), [
    ...world.site.browserFlags,
    '--hide-scrollbars',
    '--disable-lcd-text',
  ]);
  const connection = await chromium.connectOverCDP(browser.url);
  const stop = async () => {
    await connection.close();
    await browser.stop();
  };
  return {
    async newPage(options: BrowserContextOptions = {}) {
      const context = await connection.newContext({ viewport: { width: 1280, height: 800 }, ...options });
      context.setDefaultTimeout(45_000);
      return context.newPage();
    },
    stop,
    [Symbol.asyncDispose]: stop,
  };
}

export type Operator = Awaited<ReturnType<typeof startOperator>>;

export const dashboardUrl = async (world: World): Promise<string> => (await world.call('dashboard')).url;

/** A round whose tab is closed with its send in flight, so that nobody can tell whether the site has it. */
export async function unprovenRound(world: World, prompt: string, input: object = {}) {
  let lose!: () => void;
  world.site.script(prompt, { beforeAccepting: new Promise<void>((resolve) => (lose = resolve)) });
  const others = (await world.person.tabs()).map(({ targetId }) => targetId);
  const requested = once(world.site.events, 'request');
  const id = await world.ask(prompt, input);
  await requested;
  await world.person.close((await world.person.tabs()).find(({ targetId }) => !others.includes(targetId))!);
  await world.settled(id);
  lose();
  return id;
}
