import { join, resolve } from 'node:path';
import type { Page } from 'playwright-core';
import { stageScene, startStudio } from '../test/dashboard/scene.ts';
import { dashboardUrl, startOperator } from '../test/support/operator.ts';

/* Makes the manual's pictures. Given a folder, it also puts there every view in both themes and a narrow window. */

const [gallery] = process.argv.slice(2);
const images = resolve(import.meta.dirname, '../docs/images');
const looks = {
  light: { colorScheme: 'light', width: 1280 },
  dark: { colorScheme: 'dark', width: 1280 },
  narrow: { colorScheme: 'light', width: 390 },
} as const;

await using world = await startStudio();
await using operator = await startOperator(world);
const url = await dashboardUrl(world);
const page: Page = await operator.newPage({ reducedMotion: 'reduce' });

async function open(route: string, ready: string): Promise<void> {
  await page.goto('about:blank');
  await page.goto(url + route);
  await page.locator(ready).first().waitFor();
}

async function shoot(path: string, look: keyof typeof looks, height?: number): Promise<void> {
  const { colorScheme, width } = looks[look];
  await page.emulateMedia({ colorScheme });
  await page.setViewportSize({ width, height: height ?? 800 });
  await page.locator(`[data-theme=${colorScheme}]`).waitFor();
  await page.screenshot({ path, fullPage: height === undefined });
}

async function exhibit(name: string, route: string, ready: string, act?: () => Promise<unknown>): Promise<void> {
  if (!gallery) return;
  await open(route, ready);
  await act?.();
  for (const look of ['light', 'dark', 'narrow'] as const) await shoot(join(gallery, `${name}-${look}.png`), look);
}

await exhibit('empty', '#/', '.counts');
const { captured, parked, cooling, running } = await stageScene(world);

await open('#/', '.counts');
await shoot(join(images, 'dashboard.png'), 'light');
await open(`#/rounds/${captured}`, '.markdown');
await shoot(join(images, 'dashboard-round.png'), 'dark', 860);

await exhibit('overview', '#/', '.counts');
await exhibit('rounds', '#/rounds', 'table');
await exhibit('captured', `#/rounds/${captured}`, '.markdown');
await exhibit('running', `#/rounds/${running}`, '.markdown');
await exhibit('cooling', `#/rounds/${cooling}`, '.statechart');
await exhibit('parked', `#/rounds/${parked}`, '.statechart');
await exhibit('compose', '#/', '.counts', () => page.keyboard.press('n'));
await exhibit('resend', '#/', '.counts', () => page.getByRole('button', { name: 'Resend…' }).click());
await exhibit('on-filter', '#/rounds?label=review', 'table', async () => {
  await page.getByRole('button', { name: 'Cancel matching…' }).click();
  await page.locator('.preview').waitFor();
});
if (gallery) {
  world.site.set({ access: 'login' });
  const signedOut = await world.settled(await world.ask('Name three uses of a Bloom filter'));
  await exhibit('tab', `#/tabs/${signedOut.tab_id}`, '.screen img');
  await exhibit('signed-out', `#/rounds/${signedOut.id}`, '.evidence');
  await exhibit('disconnected', '#/', '.counts', async () => {
    await world.surf(['down']);
    await page.locator('.outage').waitFor();
  });
}
