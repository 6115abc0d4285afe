import { expect } from 'vitest';
import { dashboardUrl } from '../support/operator.ts';
import { button, link, pausing, routeOf, stateOn, test, textOf, titlesOn, unsentRound } from './fixtures.ts';

test('a label adds to the filter, and is suggested and trimmed', async ({ world, open }) => {
  await using _ = await pausing(world);
  await world.call('cancel', { id: await world.ask('Gone.', { label: 'night shift' }) });
  await world.ask('Waiting.', { label: 'night shift' });
  await world.call('cancel', { id: await world.ask('Other.', { label: 'day shift' }) });
  const page = await open('#/rounds?state=cancelled');

  await link(page, 'night shift').click();
  await titlesOn(page).toEqual(['Gone.']);
  expect(routeOf(page)).toBe('#/rounds?state=cancelled&label=night+shift');

  const field = page.getByLabel('Label', { exact: true });
  await field.fill('DAY');
  await expect
    .poll(() => field.evaluate(({ list }: HTMLInputElement) => [...list!.options].map(({ value }) => value)))
    .toEqual(['day shift']);
  await field.fill(' day ');
  await expect.poll(() => routeOf(page)).toBe('#/rounds?state=cancelled&label=day');
  await page.keyboard.type('shift ');
  await titlesOn(page).toEqual(['Other.']);
});

test('a bulk retry says what it leaves, and acts only on what it showed', async ({ world, open }) => {
  const label = 'bulk';
  world.site.script('Broken.', { steps: [{ kind: 'error', text: 'It broke.' }] });
  await world.ended(await world.ask('Broken.', { label }));
  await world.call('account', { action: 'pause' });
  const cancelled = await world.ask('Cancelled.');
  const orphan = await world.call('follow', { id: cancelled, prompt: 'Orphan.', label });
  await world.call('cancel', { id: cancelled });
  const full = world.site.seed([{ prompt: 'Earlier', updates: [{ kind: 'end', how: 'stop' }] }], true);
  const parent = await world.ask('Parent.', { label, url: `https://chatgpt.com/c/${full.id}`, rollover: false });
  const child = await world.call('follow', { id: parent, prompt: 'Child.', label });
  await world.call('account', { action: 'resume' });
  await Promise.all([orphan, child].map(({ id }) => world.ended(id)));
  full.isFull = false;
  const page = await open('#/');
  await page.evaluate(() => (location.hash = '#/rounds?state=failed&label=bulk'));
  const dialog = page.getByRole('dialog');

  await button(page, 'Retry matching…').click();
  await textOf(dialog).toContain(
    'Child. failed Parent. failed It leaves 2 rounds 1 already sent Open one to ask again 1 following a round that has no answer',
  );
  await page.goBack();
  await dialog.waitFor({ state: 'detached' });
  await page.goForward();
  await button(page, 'Retry matching…').click();
  await button(page, 'Retry 2 rounds').waitFor();
  const late = await unsentRound(world, 'Late.', { label });
  await button(page, 'Retry 2 rounds').click();

  await textOf(page.getByLabel('Outcome')).toContain('Retried 2 rounds.');
  expect(await world.ended(child.id)).toMatchObject({ state: 'captured' });
  expect(await world.status(late)).toMatchObject({ state: 'failed' });
  expect(['Parent.', 'Child.', 'Late.', 'Orphan.'].map((text) => world.sends(text).length)).toEqual([1, 1, 0, 0]);
});

test('Back returns to where a list was left, and a new view starts at its top', async ({ world, open }) => {
  await using _ = await pausing(world);
  for (let number = 0; number < 40; number++) await world.ask(`Row ${number}.`, { label: 'tall' });
  const page = await open('#/rounds?label=tall');
  const scrolled = () => page.evaluate(() => scrollY);
  await link(page, 'Row 3.').scrollIntoViewIfNeeded();
  const left = await scrolled();
  expect(left).toBeGreaterThan(500);

  await link(page, 'Row 3.').click();
  await stateOn(page).toBe('queued');
  expect(await scrolled()).toBe(0);
  await page.goBack();

  await expect.poll(scrolled).toBe(left);
});

test('a wrong token gets a page in a browser, and JSON in a program', async ({ world, open }) => {
  const page = await open('#/');
  const wrong = (await dashboardUrl(world)).replace('token=', 'token=x');

  const response = await page.goto(wrong);

  expect(response!.status()).toBe(401);
  await textOf(page.getByRole('main')).toBe('The token is missing or wrong. Use the address from: surf dashboard');
  expect(await page.getByRole('main').evaluate((main) => getComputedStyle(main).maxWidth)).toBe('480px');
  expect(await (await fetch(wrong)).json()).toMatchObject({ error: { code: 'bad_usage' } });
});
