import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect } from 'vitest';
import { commandLine } from '../../src/dashboard/actions/command-line.ts';
import { doneTo } from '../../src/dashboard/actions/decisions.ts';
import { gate } from '../support/fixtures.ts';
import { button, card, link, pausing, routeOf, stateOn, test, textOf, titlesOn } from './fixtures.ts';

test('rounds are filtered and searched, live, and each filter has an address', async ({ world, open }) => {
  await using _ = await pausing(world);
  const page = await open('#/rounds');
  await textOf(page.locator('main')).toContain('No rounds yet.');
  await world.ask('Apples & pears?', { label: 'fruit' });
  await world.call('cancel', { id: await world.ask('Plums.', { label: 'fruit' }) });
  await world.ask('Leeks, not apples.');
  await titlesOn(page).toEqual(['Leeks, not apples.', 'Plums.', 'Apples & pears?']);

  await page.getByRole('searchbox').fill('APPLES');
  // A search ranks, and the shorter prompt is the closer match.
  await titlesOn(page).toEqual(['Apples & pears?', 'Leeks, not apples.']);
  await page.getByLabel('Label').fill('fruit');
  await titlesOn(page).toEqual(['Apples & pears?']);
  await page.getByRole('searchbox').clear();
  await titlesOn(page).toEqual(['Plums.', 'Apples & pears?']);
  await page.getByLabel('Provider').selectOption('chatgpt');
  await link(page, 'cancelled').click();
  await titlesOn(page).toEqual(['Plums.']);
  expect(routeOf(page)).toBe('#/rounds?provider=chatgpt&label=fruit&state=cancelled');

  await page.reload();
  await titlesOn(page).toEqual(['Plums.']);
  expect(await page.getByLabel('Label').inputValue()).toBe('fruit');
  await page.goBack();
  await titlesOn(page).toEqual(['Plums.', 'Apples & pears?']);
  await page.getByRole('searchbox').fill('& quinces');
  await textOf(page.locator('main')).toContain('No round matches.');
});

test('a long list is paged, and a filter’s rounds are cancelled only after a preview', async ({ world, open }) => {
  await using _ = await pausing(world);
  const spared = await world.ask('Spared.');
  const titles = Array.from({ length: 53 }, (__, number) => `Line ${number}.`);
  for (const title of titles) await world.ask(title, { label: 'long' });
  const queued = async () => (await world.call('status')).rounds.queued;
  const page = await open('#/rounds?label=long');

  await titlesOn(page).toEqual(titles.slice(3).toReversed());
  for (const key of 'j'.repeat(40)) await page.keyboard.press(key);
  for (const key of 'k'.repeat(30)) {
    await page.keyboard.press(key);
    const isUncovered = await page.evaluate(
      () => document.activeElement!.getBoundingClientRect().top >= document.querySelector('.top-bar')!.clientHeight,
    );
    expect(isUncovered).toBe(true);
  }
  await link(page, 'Older').click();
  await titlesOn(page).toEqual(titles.slice(0, 3).toReversed());

  await button(page, 'Recover matching…').click();
  await textOf(page.getByRole('dialog')).toContain('It applies to none of these rounds.');
  await button(page, 'Leave them').click();
  await button(page, 'Cancel matching…').click();
  await textOf(page.getByRole('dialog')).toMatch(/Line 52.*and 45 more surf cancel --label long/);
  expect(await queued()).toBe(54);
  await button(page, 'Cancel 53 rounds').click();

  await textOf(page.getByLabel('Outcome')).toContain('Cancelled 53 rounds.');
  expect([await queued(), (await world.status(spared)).state]).toEqual([1, 'queued']);
});

test('a bad address says what is wrong with it', async ({ open }) => {
  const page = await open('#/');
  for (const [route, complaint] of [
    ['#/rounds/nosuchround', /unknown_round.*surf rounds/],
    ['#/rounds?state=sleepy', /State: expected one of.*bad_usage/],
    ['#/rounds/%E0%A4%A', /unknown_round/],
    ['#/tabs/999', /Tab 999 is not open\. tab_unavailable/],
    ['#/elsewhere', /There is no such page/],
  ] as const) {
    await page.evaluate((hash) => (location.hash = hash), route);
    await textOf(page.locator('main')).toMatch(complaint);
  }
});

test('the keyboard alone makes, finds, opens and cancels a round', async ({ world, open }) => {
  await using _ = await pausing(world);
  await world.ask('An older one.');
  const page = await open('#/');
  const { keyboard } = page;
  const focused = page.locator(':focus');
  await card(page, 'Accounts').waitFor();

  await keyboard.press('?');
  await textOf(page.getByRole('dialog')).toContain('Search the rounds');
  await keyboard.press('Escape');
  await page.locator('dialog').waitFor({ state: 'detached' });
  await keyboard.press('n');
  await page.locator('textarea:focus').waitFor();
  await keyboard.type('not/or jkt?');
  await keyboard.press('Control+Enter');
  await stateOn(page).toBe('queued');
  const route = routeOf(page);

  await keyboard.press('/');
  await page.locator('[type=search]:focus').waitFor();
  await keyboard.type('jkt');
  await titlesOn(page).toEqual(['not/or jkt?']);
  await keyboard.press('Escape');
  await keyboard.press('r');
  await titlesOn(page).toContain('An older one.');
  for (const key of 'jjk') await keyboard.press(key);
  await keyboard.press('Enter');
  await stateOn(page).toBe('queued');
  expect(routeOf(page)).toBe(route);

  for (let stops = 0; stops < 20 && (await focused.allInnerTexts())[0] !== 'Cancel…'; stops++)
    await keyboard.press('Tab');
  await keyboard.press('Enter');
  await button(page, 'Cancel the round').press('Enter');
  await stateOn(page).toBe('cancelled');
  // Both buttons have gone, and the keyboard is still where they were.
  await page.locator('.page-head:focus').waitFor();
  await keyboard.press('o');
  await card(page, 'Accounts').waitFor();
});

test('a prompt that is refused stays in the form, with the reason', async ({ world, open }) => {
  await using _ = await pausing(world);
  const page = await open('#/');
  await button(page, 'New round').click();
  await page.getByLabel('Label').fill('kept');
  await page.getByLabel('Prompt').fill(' \n ');

  await button(page, 'Queue it').click();

  await textOf(page.getByRole('dialog').getByRole('alert')).toBe(
    'The prompt is empty. empty_prompt Write what you want to ask.',
  );
  await page.getByRole('textbox', { name: 'Prompt' }).fill('Now with words.');
  await button(page, 'Queue it').dblclick();
  await stateOn(page).toBe('queued');
  expect((await world.call('rounds', { label: 'kept' })).rounds).toMatchObject([{ title: 'Now with words.' }]);
});

test('a half-written prompt outlasts a stray shortcut, and a slow reply to an earlier dialog', async ({
  world,
  open,
}) => {
  await using _ = await pausing(world);
  await world.ask('Slow to go.', { label: 'slow' });
  const page = await open('#/rounds?label=slow');
  await button(page, 'Cancel matching…').click();
  await button(page, 'Cancel 1 round').waitFor();
  const slow = gate();
  await page.route('**/api/cancel', (route) => slow.opened.then(() => route.continue()));
  await button(page, 'Cancel 1 round').click();
  await page.keyboard.press('Escape');
  await page.keyboard.press('n');
  const field = page.locator('dialog[open] textarea');
  await field.fill('Half written');

  await field.blur();
  await page.keyboard.press('?');
  slow.open();

  await textOf(page.getByLabel('Outcome')).toContain('Cancelled 1 round.');
  expect(await field.inputValue()).toBe('Half written');
});

test('a cancel that a round’s engine has yet to carry out is not called done', () => {
  const [ended, running] = [{ ended_at: '2026-01-01T00:00:00.000Z' }, { ended_at: null }];

  expect([doneTo('cancel', [ended]), doneTo('cancel', [ended, running]), doneTo('retry', [running])]).toEqual([
    'Cancelled',
    'Still cancelling',
    'Retried',
  ]);
});

test('a shell reads any prompt or label in a shown command as it was written', () => {
  const words = fc.sample(fc.string({ minLength: 1, unit: fc.constantFrom(...`ab '"\\$\`;&|*~#!\n()é-`.split('')) }), {
    seed: 4,
    numRuns: 200,
  });
  const script = words.map((word) => commandLine('ask', [`x${word}`], { label: word })).join('\n');

  const read = execFileSync('sh', ['-c', `surf() { printf '%s\\0' "$@"; }\n${script}`], { encoding: 'utf8' });

  expect(read.split('\0').slice(0, -1)).toEqual(words.flatMap((word) => ['ask', `x${word}`, '--label', word]));
});
