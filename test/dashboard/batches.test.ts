import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { isFullRun } from '../support/fixtures.ts';
import { button, card, downloadBy, link, pausing, routeOf, stateOn, test, textOf, titlesOn } from './fixtures.ts';
import { queueCities } from './scene.ts';

test('a batch’s failures lead to their rounds and are asked again, and its sheet is saved', async ({ world, open }) => {
  const asked = `Describe ${randomUUID()}`;
  world.site.script(`${asked} Oslo`, { answer: 'Cold.' });
  world.site.script(`${asked} Lima`, { steps: [{ kind: 'error', text: 'It broke.' }] });
  const id = await queueCities(world, `${asked} %{City}`, ['Oslo', 'Lima']);
  const page = await open('#/batches');
  await textOf(page.locator('tbody')).toContain('1 of 2 answered 1 failed');
  await link(page, 'cities.csv').click();

  const causes = card(page, 'Failures by cause');
  await textOf(causes).toMatch(/1 .* provider_error Line 3/);
  await titlesOn(page).toEqual([`${asked} Oslo`, `${asked} Lima`]);
  await button(causes, 'Show 1 row').click();
  await titlesOn(page).toEqual([`${asked} Lima`]);
  await link(causes, 'Line 3').click();
  await textOf(card(page, 'Prompt')).toContain(`${asked} Lima`);
  await page.goBack();
  expect(routeOf(page)).toBe(`#/batches/${id}?code=provider_error`);

  world.site.script(`${asked} Lima`, { answer: 'Grey.' });
  await button(page, 'Ask the failed again…').click();
  await button(page, 'Ask 1 row again').click();
  await stateOn(page).toBe('captured');
  await textOf(card(page, 'Progress')).toContain('100% done Answered 2 of 2');
  expect(['Oslo', 'Lima'].map((city) => world.sends(`${asked} ${city}`).length)).toEqual([1, 2]);

  const { name, bytes } = await downloadBy(button(page, 'Download the sheet'));
  expect(name).toBe('cities-answers.csv');
  expect(bytes.toString()).toMatch(/^City,.*\nOslo,Cold\..*\nLima,Grey\./);
});

test.runIf(isFullRun)('a held batch says why, pages through its rows, and is cancelled', async ({ world, open }) => {
  await using _ = await pausing(world);
  const cities = Array.from({ length: 30 }, (_, number) => `Town ${number + 1}`);
  const id = await queueCities(world, 'Visit %{City}', cities);
  const page = await open(`#/batches/${id}`);

  await button(page.locator('.notice'), 'Resume').waitFor();
  await textOf(card(page, 'Progress')).toContain('Time left on hold');
  await button(page, 'Next').click();
  await titlesOn(page).toEqual(cities.slice(25).map((city) => `Visit ${city}`));
  await button(page, 'Cancel…').click();
  await textOf(page.getByRole('dialog')).toContain('30 unfinished rows');
  await button(page, 'Cancel the batch').click();

  await stateOn(page).toBe('cancelled');
  expect((await world.call('status', { id })).counts.cancelled).toBe(30);
});
