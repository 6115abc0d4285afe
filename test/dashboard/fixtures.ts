import { buffer } from 'node:stream/consumers';
import type { BrowserContextOptions, Locator, Page } from 'playwright-core';
import { expect } from 'vitest';
import { test as base } from '../support/fixtures.ts';
import { dashboardUrl, startOperator, type Operator } from '../support/operator.ts';
import type { World } from '../support/world.ts';

type Open = (route: string, options?: BrowserContextOptions & { world?: World }) => Promise<Page>;

/** `open` shows a route. The test fails if a page throws, breaks its content policy or asks anything of another host. */
export const test = base.extend<{ operator: Operator; open: Open }>({
  operator: [
    async ({ fileWorld }, use) => {
      await using operator = await startOperator(fileWorld);
      await use(operator);
    },
    { scope: 'file' },
  ],
  open: async ({ operator, world: shared, task }, use) => {
    const pages: Page[] = [];
    const offences: string[] = [];
    await use(async (route, { world = shared, ...options } = {}) => {
      const url = await dashboardUrl(world);
      const page = await operator.newPage(options);
      pages.push(page);
      page.on('pageerror', (error) => offences.push(error.message));
      page.on('console', (line) => line.text().includes('Content Security Policy') && offences.push(line.text()));
      page.context().on('request', (request) => {
        const { origin, protocol } = new URL(request.url());
        if (origin !== new URL(url).origin && protocol !== 'data:') offences.push(request.url());
      });
      await page.goto(url + route);
      return page;
    });
    for (const page of pages) {
      if (task.result?.state === 'fail') console.log(await page.locator('body').innerText());
      await page.context().close();
    }
    expect(offences).toEqual([]);
  },
});

export const card = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });
export const link = (within: Page | Locator, name: string) => within.getByRole('link', { name, exact: true });

/** What it reads now, on one line; nothing if it is not there. */
export const textOf = (locator: Locator) =>
  expect.poll(async () => (await locator.allInnerTexts()).join(' ').replaceAll(/\s+/g, ' ').trim());

export const stateOn = (page: Page) => textOf(page.getByRole('status', { name: 'State' }));
export const routeOf = (page: Page) => new URL(page.url()).hash;
export const titlesOn = (page: Page) => expect.poll(() => page.locator('tbody .round-link').allInnerTexts());

export async function clipboardOf(page: Page) {
  await page.context().grantPermissions(['clipboard-read']);
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Clicks, and gives the file that the browser then saves. */
export async function downloadBy(control: Locator) {
  const [download] = await Promise.all([control.page().waitForEvent('download'), control.click()]);
  return { name: download.suggestedFilename(), bytes: await buffer(await download.createReadStream()) };
}

/** Rounds that stay queued, which costs no tab, until the end of the `using` scope cancels them. */
export async function pausing(world: World) {
  await world.call('account', { action: 'pause' });
  return {
    async [Symbol.asyncDispose]() {
      await world.call('cancel', { state: 'queued' });
      await world.call('account', { action: 'resume' });
    },
  };
}

/** A round that failed unsent, and that would now go through. */
export async function unsentRound(world: World, prompt: string, input: object = {}) {
  const conversation = world.site.seed([{ prompt: 'Earlier', updates: [{ kind: 'end', how: 'stop' }] }], true);
  const url = `https://chatgpt.com/c/${conversation.id}`;
  const { id } = await world.ended(await world.ask(prompt, { url, rollover: false, ...input }));
  conversation.isFull = false;
  return id;
}
