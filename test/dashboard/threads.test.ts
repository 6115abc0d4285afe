import { randomUUID } from 'node:crypto';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { gate, isFullRun, MARKED, say } from '../support/fixtures.ts';
import { answered } from '../threads/support.ts';
import { button, downloadBy, link, pausing, routeOf, stateOn, test, textOf } from './fixtures.ts';
import { storeLongThread } from './scene.ts';

const fullTest = test.runIf(isFullRun);
const turn = (page: Page, number: number) => page.getByRole('article', { name: `Turn ${number}`, exact: true });
const replyBox = (page: Page) => page.getByRole('textbox', { name: 'Reply' });
const isInWindow = (page: Page, number: number) =>
  expect.poll(async () => {
    const { y } = (await turn(page, number).boundingBox())!;
    return y >= 0 && y < 400;
  });

test('a thread is found, replied to once, exported and deleted', async ({ world, open, prompt }) => {
  const [stall, reply] = [gate(), `Why? ${randomUUID()}`];
  world.site.script(prompt, { answer: 'The `<b>quokka</b>` lives on Rottnest.' });
  world.site.script(reply, { steps: [say('Because'), stall.pause, say(' it is safe.'), MARKED] });
  const id = await answered(world, prompt);
  const page = await open('#/threads');

  await page.getByRole('searchbox').fill('rottnest quokka');
  await textOf(page.locator('mark')).toBe('quokka Rottnest');
  await textOf(page.locator('.excerpt')).toContain('The <b>quokka</b> lives on Rottnest.');
  await link(page, prompt).click();
  await replyBox(page).fill(reply);
  await page.reload();
  await expect.poll(() => replyBox(page).inputValue()).toBe(reply);
  await button(page, 'Send').dblclick();

  await textOf(turn(page, 2).locator('.markdown')).toBe('Because');
  expect([await replyBox(page).inputValue(), await button(page, 'Delete…').count()]).toEqual(['', 0]);
  stall.open();
  await stateOn(page).toBe('captured');
  await textOf(turn(page, 2).locator('.markdown')).toBe('Because it is safe.');
  expect(world.sends(reply)).toHaveLength(1);

  const [markdown, json] = [
    await downloadBy(button(page, 'Export Markdown')),
    await downloadBy(button(page, 'Export JSON')),
  ];
  expect(markdown.bytes.toString()).toBe((await world.surf(['thread', id])).stdout);
  expect(JSON.parse(json.bytes.toString())).toEqual(await world.call('thread', { id }));

  await button(page, 'Delete…').click();
  await textOf(page.getByRole('dialog')).toContain('its 2 turns');
  expect((await world.status(id)).state).toBe('captured');
  await button(page, 'Delete the thread').click();
  await expect.poll(() => routeOf(page)).toBe('#/threads');
  await expect(world.call('thread', { id })).rejects.toThrow('unknown_round');
});

fullTest('a reply whose confirmation is lost is not queued again', async ({ world, open, prompt }) => {
  const id = await answered(world, prompt);
  await using _ = await pausing(world);
  const page = await open(`#/threads/${id}`);
  await page.route('**/api/follow', async (route) => {
    await route.fetch();
    await route.abort();
  });

  await replyBox(page).fill('And then?');
  await replyBox(page).press('Control+Enter');

  await textOf(turn(page, 2)).toContain('And then?');
  await expect.poll(() => replyBox(page).inputValue()).toBe('');
  await page.unrouteAll();
  await replyBox(page).fill('And after that?');
  await button(page, 'Send').click();
  await textOf(turn(page, 3)).toContain('And after that?');
  expect((await world.call('thread', { id })).turn_count).toBe(3);
});

fullTest('a reply passes over a failed turn, and one to a panel goes to each site', async ({ world, open, prompt }) => {
  const { id } = await world.call('result', {
    id: await world.ask(prompt, { provider: 'chatgpt,claude' }),
    wait: true,
  });
  const [broken, reply] = [`Break ${randomUUID()}`, `Go on ${randomUUID()}`];
  world.site.script(broken, { steps: [{ kind: 'error', text: 'It broke.' }] });
  await world.call('result', { id: (await world.call('follow', { id, prompt: broken })).id, wait: true });
  const page = await open(`#/threads/${id}`);

  await textOf(page.locator('.reply')).toContain('It follows turn 1');
  await replyBox(page).fill(reply);
  await button(page, 'Send').click();

  await textOf(turn(page, 3).locator('.badge')).toBe('captured captured');
  expect(new Set(world.sends(reply).map(({ site }) => site))).toEqual(new Set(['chatgpt', 'claude']));
});

fullTest('a long thread opens at its end or at a match, has every turn, and stays live', async ({ world, open }) => {
  const ids = await storeLongThread(world, 200);
  const page = await open(`#/threads/${ids[0]}`);

  await turn(page, 1).waitFor({ state: 'attached' });
  await isInWindow(page, 200).toBe(true);
  expect(await turn(page, 7).textContent()).toContain('Answer 7.');
  expect(await page.locator('.markdown').count()).toBeLessThan(10);
  await button(page, '120 Question 120').click();
  await turn(page, 119).locator('.hljs-keyword').first().waitFor();
  await isInWindow(page, 120).toBe(true);

  await answered(world, 'One more.', { id: ids.at(-1) });
  await textOf(page.locator('.page-head')).toMatch(/captured 201 turns/);
  expect(await page.getByRole('article').count()).toBe(201);
  await isInWindow(page, 120).toBe(true);

  await page.goto(page.url().replace(/#.*/, `#/rounds/${ids[41]}`));
  await link(page, 'Read the whole thread').click();
  await isInWindow(page, 42).toBe(true);
});

fullTest('every unfinished turn is live, however many have been queued after it', async ({ world, open, prompt }) => {
  await using _ = await pausing(world);
  const first = await world.ask(prompt);
  for (let [id, more] = [first, 4]; more > 0; more--)
    ({ id } = await world.call('follow', { id, prompt: `${more} more` }));
  const page = await open(`#/threads/${first}?at=${first}`);

  await button(turn(page, 1), 'Resume').click();

  await textOf(turn(page, 1).locator('.badge')).toBe('captured');
  await stateOn(page).toBe('captured');
});
