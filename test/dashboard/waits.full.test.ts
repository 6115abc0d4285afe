import { expect } from 'vitest';
import { canShowWindows, startDesktop } from '../support/desktop.ts';
import { stalledRound } from '../support/stories.ts';
import { button, card, link, routeOf, stateOn, test, textOf, titlesOn } from './fixtures.ts';

test('a pause during a cooldown is named as the reason, and leads to its round', async ({ ownWorld, open, prompt }) => {
  const world = await ownWorld({ env: { SURF_RATE_LIMIT_WAIT_SECONDS: '600' }, conditions: { throttled: true } });
  await world.ask(prompt);
  const page = await open('#/', { world });
  await textOf(card(page, 'Accounts')).toContain('Goes on in');

  await button(card(page, 'Accounts'), 'Pause').click();

  await textOf(card(page, 'Accounts')).toMatch(/paused.*1 waiting/);
  expect(await page.getByRole('timer').count()).toBe(0);
  await expect.poll(() => page.title()).toBe('(1) surf needs you');
  await link(page, '1 round waiting').click();
  await titlesOn(page).toEqual([prompt]);
  await link(page, prompt).click();
  const notice = page.locator('.notice.warn, .notice.idle');
  await textOf(notice).toMatch(/^The account is paused\./);
  await button(notice, 'Resume').click();
  await textOf(notice).toMatch(/Goes on in \d+m \d+s\. rate_limited/);
});

test('a spent budget says when it ends, and how to raise it', async ({ ownWorld, open, prompt }) => {
  const world = await ownWorld({ env: { SURF_ACCOUNT_DAILY_BUDGET: '1', SURF_ACCOUNT_HOURLY_BUDGET: '1' } });
  await world.ended(await world.ask(`Before ${prompt}`));
  const page = await open(`#/rounds/${await world.ask(prompt)}`, { world });
  await textOf(page.locator('.notice')).toMatch(/for the day\. Goes on in 23h \d+m\. budget_spent/);
  expect(await page.title()).toBe('surf');

  await button(page, 'Raise the budget…').click();

  await textOf(page.getByRole('dialog').locator('code')).toBe(
    'surf config set account_hourly_budget 2 && surf config set account_daily_budget 2 && surf down && surf up',
  );
});

test('a browser that is away needs a person, in plain words, until it is back', async ({ ownWorld, open, prompt }) => {
  const world = await ownWorld();
  const page = await open('#/', { world });
  const port = new URL(world.env.SURF_CDP_URL!).port;
  world.signal('browser', 'SIGKILL');
  await expect.poll(() => world.call('status')).toMatchObject({ browser: { connected: false } });
  await world.ask(prompt);

  const attention = card(page, 'Needs you');
  await textOf(attention).toContain(
    `:${port}: it is closed, or its debugging port is off. Open that browser. Its rounds then go on by themselves. 1 round waiting`,
  );
  await expect.poll(() => page.title()).toBe('(1) surf needs you');
  await textOf(card(page, 'Sites')).toContain('Claude browser unreachable');

  await button(attention, 'Connect again').click();
  await textOf(page.getByLabel('Outcome')).toContain('Start the browser');
  await link(page, 'Rounds').click();
  await textOf(page.getByLabel('Outcome')).toBe('');
});

test('a round behind a sign-out leads to the sign-in, and its site is no longer ready', async ({
  world,
  open,
  prompt,
}) => {
  await world.ended(await world.ask(`Before ${prompt}`));
  const page = await open('#/');
  const tile = card(page, 'Sites').getByRole('listitem', { name: 'ChatGPT' });
  await textOf(tile).toMatch(/ready.*ago/);
  world.site.set({ access: 'login' });
  const { id: parked } = await world.settled(await world.ask(`Parked ${prompt}`));
  const id = await world.ask(prompt);

  await link(page, '1 queued behind it').click();
  await link(page, prompt).click();
  await textOf(page.locator('.notice .buttons')).toBe('Sign in Go to the round that holds it');
  await button(page, 'Go to the round that holds it').click();
  await expect.poll(() => routeOf(page)).toBe(`#/rounds/${parked}`);

  for (const one of [id, parked]) await world.call('cancel', { id: one });
  await link(page, 'Overview').click();
  await textOf(card(page, 'Accounts')).toMatch(/signed out.*none waiting/);
});

test('a login that only looks good is not called ready', async ({ world, open }) => {
  const page = await open('#/');
  const tile = card(page, 'Sites').getByRole('listitem', { name: 'ChatGPT' });
  for (const [access, standing] of [
    ['open', 'ready'],
    ['lapsed', 'signed out'],
    ['challenge', 'human check'],
    ['guest', 'signed out'],
  ] as const) {
    world.site.set({ access });
    await tile.locator('[aria-disabled=true]').waitFor({ state: 'detached' });
    await button(tile, 'Check').click();
    await textOf(tile).toContain(standing);
  }
});

test('a follow-up whose parent was cancelled is asked again, and not retried', async ({ world, open, prompt }) => {
  const { id: parent } = await stalledRound(world, `Before ${prompt}`);
  const { id } = await world.call('follow', { id: parent, prompt });
  const page = await open(`#/rounds/${id}`);
  await textOf(page.locator('.notice .buttons')).toBe('Go to its parent');

  await world.call('cancel', { id: parent });

  await stateOn(page).toBe('failed');
  await textOf(page.locator('.page-head .buttons')).toBe('Ask again… Go to its parent');
  await button(page, 'Ask again…').click();
  await button(page, 'Queue it').click();
  await stateOn(page).toBe('captured');
  expect(world.sends(prompt)).toHaveLength(1);
});

test.runIf(canShowWindows)(
  'a sign-in in a window that nothing controls is ended from the page',
  async ({ ownWorld, open }) => {
    const { display } = await startDesktop();
    const world = await ownWorld({ managed: { link: 'pipe', personPort: null }, env: { DISPLAY: display } });
    const page = await open('#/', { world });
    const tile = card(page, 'Sites').getByRole('listitem', { name: 'ChatGPT' });

    await button(tile, 'Sign in').click();
    await button(page.getByRole('dialog'), 'I have signed in').click();

    await textOf(tile).toContain('ready');
  },
);
