import { expect } from 'vitest';
import { stalledRound } from '../support/stories.ts';
import { button, card, link, pausing, routeOf, stateOn, test, textOf, titlesOn, unsentRound } from './fixtures.ts';

test('the overview follows a round from an empty engine into its charts', async ({ world, open, prompt }) => {
  const page = await open('#/');
  await textOf(page.locator('main')).toMatch(/Sign in to the sites.*No rounds yet.*surf ask/);

  const { goOn } = await stalledRound(world, prompt);

  const worker = `worker ${world.processOf('worker')!.pid}`;
  await textOf(card(page, 'Tabs').locator('tbody')).toMatch(new RegExp(`^awaiting ${prompt} .* ${worker} epoch 1 0 `));
  await textOf(card(page, 'Accounts')).toContain('1 of 3 slots');
  await textOf(card(page, 'Machines')).toMatch(new RegExp(`${worker} .* online`));

  goOn();

  await textOf(card(page, 'Latest')).toContain(`captured ${prompt}`);
  await textOf(card(page, 'Tabs')).toContain('Nothing is running.');
  await textOf(card(page, 'Throughput')).toContain('1 round in 24h');
  await card(page, 'Time to answer').getByRole('link').click();
  await textOf(page.getByRole('heading', { level: 1 })).toBe(prompt);
});

test('a failure is charted by its code, which leads to its rounds and their retry', async ({ world, open, prompt }) => {
  const id = await unsentRound(world, prompt);
  const page = await open('#/');

  await link(card(page, 'Failures by code'), 'conversation_full 1').click();
  await titlesOn(page).toEqual([prompt]);
  await button(page, 'Retry matching…').click();
  await button(page, 'Retry 1 round').click();

  await textOf(page.getByLabel('Outcome')).toBe('Retried 1 round. surf retry --code conversation_full');
  expect(await world.ended(id)).toMatchObject({ state: 'captured' });
  expect(world.sends(prompt)).toHaveLength(1);
});

test('a paused account with rounds waiting needs a person, and one click resumes it', async ({
  world,
  open,
  prompt,
}) => {
  const page = await open('#/');
  await button(card(page, 'Accounts'), 'Pause').click();
  await textOf(card(page, 'Accounts')).toContain('paused');

  const id = await world.ask(prompt);

  await textOf(card(page, 'Needs you')).toMatch(/is paused\. 1 round waiting/);
  expect(await world.status(id)).toMatchObject({ state: 'queued', waiting: { code: 'paused' } });
  await button(card(page, 'Needs you'), 'Resume').click();
  expect(await world.ended(id)).toMatchObject({ state: 'captured' });
  await textOf(page.locator('main')).toContain('Nothing needs you.');
});

test('a cooldown counts down on the engine’s clock, whatever the viewer’s says', async ({ ownWorld, open, prompt }) => {
  const world = await ownWorld({ env: { SURF_RATE_LIMIT_WAIT_SECONDS: '600' }, conditions: { throttled: true } });
  await world.ask(prompt);
  const page = await open('#/', { world });
  await page.clock.setSystemTime(Date.now() + 86_400_000);
  await page.reload();
  const secondsLeft = async () => {
    const [, minutes, seconds] = /(\d+)m (\d+)s/.exec(await page.getByRole('timer').innerText()) ?? [];
    return 60 * Number(minutes) + Number(seconds);
  };

  await textOf(card(page, 'Accounts')).toContain('rate limited');
  await expect.poll(secondsLeft).toBeGreaterThan(500);
  await expect.poll(secondsLeft).toBeLessThan(await secondsLeft());

  await link(card(page, 'Tabs'), prompt).click();
  await textOf(page.locator('.notice')).toMatch(/Goes on in \d+m \d+s\. rate_limited/);
});

test('the theme follows the system until it is switched, and is then kept', async ({ open }) => {
  const page = await open('#/', { colorScheme: 'dark' });
  const isDark = () =>
    page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)![0]) < 128);
  expect(await isDark()).toBe(true);

  await button(page, 'Light or dark').click();
  await page.reload();

  expect(await isDark()).toBe(false);
});

test('no view is wider than a narrow window', async ({ world, open }) => {
  await using _ = await pausing(world);
  const id = await world.ask('w'.repeat(500), { label: 'l'.repeat(200) });
  const page = await open('#/', { viewport: { width: 340, height: 700 } });

  for (const [route, part] of [
    ['#/', '.latest'],
    ['#/rounds', 'tbody'],
    [`#/rounds/${id}`, '.statechart'],
  ] as const) {
    await page.evaluate((hash) => (location.hash = hash), route);
    await page.locator(part).waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth), route).toBe(340);
  }
});

test('the raw queues are one link away', async ({ open }) => {
  const page = await open('#/');

  const [board] = await Promise.all([page.context().waitForEvent('page'), link(page, 'Queues').click()]);

  await textOf(board.locator('body')).toContain('errands');
  await textOf(board.locator('body')).toContain('runs-');
});

test('a stopped engine is announced over what was last known, and found again', async ({ world, open, prompt }) => {
  await using _ = await pausing(world);
  const id = await world.ask(prompt);
  const page = await open(`#/rounds/${id}`);
  const connection = page.getByRole('status', { name: 'Connection' });
  await stateOn(page).toBe('queued');
  await textOf(connection).toBe('Live');

  await world.surf(['down']);

  await textOf(connection).toBe('Disconnected');
  await textOf(page.getByRole('alert')).toMatch(/^The engine does not answer.*surf dashboard Try now$/);
  expect(await page.title()).toBe('surf is disconnected');
  await stateOn(page).toBe('queued');
  await button(page, 'Resume').click();
  await textOf(page.getByLabel('Outcome')).toContain('engine_unavailable');

  await world.surf(['up']);
  await world.call('cancel', { id });

  await textOf(connection).toBe('Live');
  await stateOn(page).toBe('cancelled');
  expect([await page.getByLabel('Outcome').innerText(), await page.title()]).toEqual(['', 'surf']);
  expect(routeOf(page)).toBe(`#/rounds/${id}`);
});
