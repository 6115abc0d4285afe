import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { stalledRound } from '../support/stories.ts';
import type { World } from '../support/world.ts';
import { button, card, link, stateOn, test, textOf } from './fixtures.ts';

const inTab = async (world: World, expression: string) =>
  world.person.evaluate(await world.person.siteTab(), expression);

/** Clicks the picture where the tab has this element. */
async function clickOn(world: World, page: Page, selector: string) {
  const [across, down] = await inTab(
    world,
    `(({ x, y, width, height }) => [(x + width / 2) / innerWidth, (y + height / 2) / innerHeight])(
      document.querySelector('${selector}').getBoundingClientRect())`,
  );
  const picture = page.getByAltText('What the tab shows');
  await expect.poll(() => picture.evaluate((img: HTMLImageElement) => img.naturalWidth)).toBeGreaterThan(0);
  const { x, y, width, height } = (await picture.boundingBox())!;
  await page.mouse.click(x + across * width, y + down * height);
}

test('a person signs in through the live tab, and the parked round goes on', async ({ world, open, prompt }) => {
  world.site.set({ access: 'login' });
  await world.settled(await world.ask(prompt));
  const page = await open('#/', { viewport: { width: 900, height: 700 }, permissions: ['clipboard-write'] });
  const { keyboard } = page;
  const password = () => inTab(world, 'document.querySelector("input").value');

  await button(card(page, 'Needs you'), 'Open the live tab').click();
  await textOf(card(page, 'Live tab')).toContain('https://auth.openai.com/log-in');
  await clickOn(world, page, 'input');
  await keyboard.press('Meta+a');
  await keyboard.type('Tr0ub4dor');
  await expect.poll(password).toBe('Tr0ub4dor');
  // This breaks the page's streams for a second, which must neither take the keyboard from the tab nor lose a key.
  const broken = page.waitForEvent('requestfailed', (request) => request.url().includes('tab.view'));
  await Promise.all([broken, page.evaluate(() => window.stop())]);
  await keyboard.type(' &not/x');
  await keyboard.press('Backspace');
  await keyboard.insertText('é漢');
  await page.evaluate(() => navigator.clipboard.writeText('-pasted-😀'));
  await keyboard.press('Control+v');

  await expect.poll(password).toBe('Tr0ub4dor &not/é漢-pasted-😀');

  await inTab(world, 'document.body.style.height = "150vh"');
  await page.mouse.wheel(0, 40);
  await expect.poll(() => inTab(world, 'scrollY')).toBe(40);
  await keyboard.press('Shift+Escape');
  await textOf(card(page, 'Live tab')).toContain('Click the page to type in it');
  await clickOn(world, page, 'button');

  await link(page, 'Go to the round').click();
  await stateOn(page).toBe('captured');
  expect(world.sends(prompt)).toHaveLength(1);
  expect(world.logTail(1000)).not.toContain('pasted');
});

test('keys that are on their way when the picture’s stream breaks all arrive', async ({ world, open, prompt }) => {
  world.site.set({ access: 'login' });
  const { tab_id } = await world.settled(await world.ask(prompt));
  const page = await open(`#/tabs/${tab_id}`);
  await clickOn(world, page, 'input');
  await expect.poll(() => inTab(world, 'document.activeElement.tagName')).toBe('INPUT');
  await inTab(world, 'document.activeElement.value = ""');
  await inTab(world, `addEventListener('input', () => { for (const end = Date.now() + 100; Date.now() < end; ); })`);
  const password = () => inTab(world, 'document.querySelector("input").value');
  const keys = 'correct horse battery staple';

  const typing = world.call('tab.input', { tab_id, events: keys.split('').map((text) => ({ type: 'text', text })) });
  await expect.poll(password).not.toBe('');
  await Promise.all([typing, page.evaluate(() => window.stop())]);

  expect(await password()).toBe(keys);
});

test('on a phone the picture is zoomed, and a tap lands where it shows', async ({ world, open, prompt }) => {
  world.site.set({ access: 'login' });
  const { tab_id } = await world.settled(await world.ask(prompt));
  const page = await open(`#/tabs/${tab_id}`, { viewport: { width: 390, height: 800 }, hasTouch: true });
  const picture = page.getByAltText('What the tab shows');
  await expect.poll(() => picture.evaluate((img: HTMLImageElement) => img.naturalWidth)).toBeGreaterThan(0);
  const fitted = (await picture.boundingBox())!;

  for (const _ of [2, 3]) await button(page, 'Zoom in').tap();

  expect((await picture.boundingBox())!.width).toBeCloseTo(3 * fitted.width, 0);
  await inTab(world, `addEventListener('mousedown', ({ x }) => (window.tappedAt = x / innerWidth))`);
  await page.locator('.screen-window').tap();
  await expect.poll(() => inTab(world, 'window.tappedAt')).toBeCloseTo(0.5, 1);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);

  await inTab(world, 'document.body.style.height = "300vh"');
  await button(page, 'Scroll the tab down').tap();
  await expect.poll(() => inTab(world, 'scrollY')).toBeGreaterThan(0);
});

test('the picture ends on the last of a burst of changes', async ({ world, open, prompt }) => {
  world.site.set({ access: 'challenge' });
  const { tab_id } = await world.settled(await world.ask(prompt));
  const page = await open(`#/tabs/${tab_id}`);
  const cornerRed = () =>
    page.getByAltText('What the tab shows').evaluate((img: HTMLImageElement) => {
      const canvas = new OffscreenCanvas(1, 1).getContext('2d')!;
      canvas.drawImage(img, 0, 0);
      const [red, , , alpha] = canvas.getImageData(0, 0, 1, 1).data;
      return alpha ? Math.round(red! / 50) * 50 : undefined;
    });
  await expect.poll(cornerRed).toBe(250);

  await inTab(
    world,
    `(async () => { for (const red of [200, 150, 100, 50, 0]) {
      document.body.style.background = 'rgb(' + red + ' 0 0)';
      await new Promise(requestAnimationFrame);
    } })()`,
  );

  await expect.poll(cornerRed).toBe(0);
});

test('the tab of a running round can be neither viewed nor typed in', async ({ world, open, prompt }) => {
  const { id, goOn, whole } = await stalledRound(world, prompt);
  const { tab_id } = await world.status(id);

  const page = await open(`#/tabs/${tab_id}`);

  await textOf(page.getByRole('alert')).toContain('is not waiting for a person');
  await expect(world.call('tab.input', { tab_id, events: [{ type: 'text', text: 'x' }] })).rejects.toThrow(
    'is not waiting for a person',
  );
  goOn();
  expect(await world.ended(id)).toMatchObject(whole);
});

test('a new home offers a sign-in, which Enter finishes', async ({ ownWorld, open }) => {
  const world = await ownWorld({ managed: true, conditions: { access: 'login' } });
  const page = await open('#/', { world });

  const tile = card(page, 'Sites').getByRole('listitem', { name: 'ChatGPT' });
  await textOf(card(page, 'Sites')).toMatch(/ChatGPT not checked.*Claude not checked.*Gemini not checked/);
  await button(tile, 'Check').click();
  await textOf(tile).toContain('signed out');
  await textOf(page.locator('main')).not.toMatch(/\bready\b/);

  await button(tile, 'Sign in').click();
  await textOf(card(page, 'Live tab')).toContain('https://auth.openai.com/log-in');
  await expect.poll(() => inTab(world, 'document.readyState')).toBe('complete');
  await clickOn(world, page, 'input');
  await page.keyboard.press('Enter');

  await textOf(card(page, 'Live tab')).toContain('https://chatgpt.com/');
  expect(world.site.conditions.access).toBe('open');
  const address = page.url();
  await button(page, 'I have signed in').click();
  await textOf(tile).toContain('ready');
  await textOf(card(page, 'Tabs')).toContain('Open for signing in to ChatGPT');
  await button(card(page, 'Accounts'), 'Sign in').click();
  await card(page, 'Live tab').waitFor();
  expect(page.url()).toBe(address);

  await world.person.close(await world.person.siteTab());
  await textOf(page.locator('main')).toContain('The tab is no longer open for signing in.');
  await link(page, 'Go to the overview').click();
  await textOf(card(page, 'Tabs')).toContain('No rounds yet.');
  expect(world.site.ledger).toEqual([]);
});
