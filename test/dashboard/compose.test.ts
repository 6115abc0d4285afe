import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { isFullRun, say } from '../support/fixtures.ts';
import { button, card, pausing, routeOf, stateOn, test, textOf } from './fixtures.ts';

const field = (page: Page, name: string) => page.getByRole('dialog').getByLabel(name, { exact: true });
const refusalOn = (page: Page) => textOf(page.getByRole('dialog').getByRole('alert'));
const attach = (page: Page, name: string, buffer: Buffer) =>
  page.getByLabel('Attach files').setInputFiles({ name, mimeType: 'application/octet-stream', buffer });

test('a draft with its model, effort and file outlasts Esc, a reload and a lost reply, and is sent once', async ({
  world,
  open,
  prompt,
}) => {
  const page = await open('#/');
  await button(page, 'New round').click();
  await field(page, 'Prompt').fill(prompt);
  await field(page, 'Model').fill('GPT-5.5');
  await field(page, 'Effort').selectOption('high');
  await field(page, 'Label').fill('  drafted ');
  await attach(page, 'notes é.txt', Buffer.from('Some notes.'));
  await textOf(field(page, 'Files')).toContain('notes é.txt');

  await page.keyboard.press('Escape');
  await page.reload();
  await page.route('**/api/ask', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, 'New round').click();
  await button(page, 'Queue it').click();
  await refusalOn(page).toContain('Your draft is kept.');
  await page.reload();
  await button(page, 'New round').click();
  await button(page, 'Queue it').dblclick();

  await stateOn(page).toBe('captured');
  expect((await world.call('rounds', { label: 'drafted' })).rounds).toMatchObject([
    { model: { requested: 'GPT-5.5' }, effort: { observed: 'high' } },
  ]);
  expect(world.sends(prompt)).toMatchObject([{ files: [{ name: 'notes é.txt' }] }]);
  await button(page, 'New round').click();
  expect([await field(page, 'Prompt').inputValue(), await field(page, 'Files').count()]).toEqual(['', 0]);
});

test('a round that the site ended with an error is asked again, and not recovered', async ({ world, open, prompt }) => {
  world.site.script(prompt, { steps: [{ kind: 'error', text: 'It broke.' }] });
  const { id, error } = await world.ended(await world.ask(prompt, { label: 'twice' }));
  expect(error?.code).toBe('provider_error');
  const page = await open(`#/rounds/${id}`);
  await textOf(page.locator('.page-head .buttons')).toBe('Ask again…');

  await button(page, 'Ask again…').click();
  expect(await field(page, 'Prompt').inputValue()).toBe(prompt);
  await field(page, 'Prompt').fill('Once more.');
  await button(page, 'Queue it').click();

  await textOf(card(page, 'Answer')).toContain('You said: Once more.');
  expect(world.sends('Once more.')).toMatchObject([{ conversationId: world.sends(prompt)[0]!.conversationId }]);
  expect((await world.call('rounds', { label: 'twice' })).rounds).toHaveLength(2);
});

test.runIf(isFullRun)('a round that is asked again has its transcript once', async ({ world, open, prompt }) => {
  const { id: first } = await world.ended(await world.ask(`Before ${prompt}`));
  world.site.script('# The conversation so far', { steps: [{ kind: 'error', text: 'It broke.' }] }, 'deepseek');
  const { id } = await world.ended((await world.call('follow', { id: first, prompt, provider: 'deepseek' })).id);
  const page = await open(`#/rounds/${id}`);

  await button(page, 'Ask again…').click();

  expect(await field(page, 'Prompt').inputValue()).toBe(prompt);
});

test.runIf(isFullRun)('a round that is asked again keeps its schema', async ({ world, open, prompt }) => {
  world.site.script(prompt, { steps: [{ kind: 'error', text: 'It broke.' }] });
  const { id } = await world.ended(await world.ask(prompt, { schema: { type: 'integer' }, label: 'checked' }));
  world.site.script('One more try.', { answer: '```json\n7\n```' });
  const page = await open(`#/rounds/${id}`);

  await button(page, 'Ask again…').click();
  await field(page, 'Prompt').fill((await field(page, 'Prompt').inputValue()).replace(prompt, 'One more try.'));
  await button(page, 'Queue it').click();

  await textOf(card(page, 'Answer')).toContain('7');
  const [again] = (await world.call('rounds', { label: 'checked' })).rounds;
  expect(await world.call('result', { id: again!.id, wait: true })).toMatchObject({ value: 7 });
  expect(world.sends('One more try.')[0]!.text.match(/JSON Schema/g)).toHaveLength(1);
});

test.runIf(isFullRun)('a panel is asked, and its failed column shows what came', async ({ world, open, prompt }) => {
  world.site.script(prompt, { steps: [say('The first half'), { kind: 'end', how: 'max_tokens' }] }, 'claude');
  const page = await open('#/');
  await button(page, 'New round').click();
  await field(page, 'Prompt').fill(prompt);
  await field(page, 'Ask several, as a panel').check();
  await button(page, 'Queue it').click();
  await refusalOn(page).toContain('A panel needs at least two sites.');

  await field(page, 'Claude').check();
  await field(page, 'ChatGPT effort').selectOption('high');
  await button(page, 'Queue it').click();

  await textOf(card(page, 'Claude')).toMatch(/answer_cut_off.*partial, not proven The first half.*Ask again…$/);
  await textOf(card(page, 'ChatGPT')).toContain(`You said: ${prompt}`);
  expect(routeOf(page)).toMatch(/^#\/rounds\/p_/);
  expect(world.sends(prompt).map(({ site }) => site)).toHaveLength(2);
});

test.runIf(isFullRun)(
  'files are dropped and pasted, and a refused one stops no other',
  async ({ world, open, prompt }) => {
    const page = await open('#/', { permissions: ['clipboard-write'] });
    await button(page, 'New round').click();
    await field(page, 'Prompt').fill(prompt);
    const files = Object.entries({ 'first.txt': 'One.', 'empty.txt': '', 'last.txt': 'Two.' }).map(([name, text]) => {
      writeFileSync(join(world.folder, name), text);
      return join(world.folder, name);
    });
    const cdp = await page.context().newCDPSession(page);
    const { x, y } = (await page.getByRole('heading', { name: 'New round' }).boundingBox())!;
    async function paste(types: string[]) {
      await page.evaluate(async (wanted) => {
        const picture = new OffscreenCanvas(2, 2);
        picture.getContext('2d');
        const parts = { 'image/png': await picture.convertToBlob(), 'text/plain': ' A1' };
        const copied = Object.entries(parts).filter(([type]) => wanted.includes(type));
        await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(copied))]);
      }, types);
      await field(page, 'Prompt').press('Control+v');
    }

    for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
      await cdp.send('Input.dispatchDragEvent', { type, x, y, data: { items: [], files, dragOperationsMask: 1 } });
    await refusalOn(page).toContain('empty.txt cannot be attached');
    await paste(['image/png', 'text/plain']);
    await paste(['image/png']);
    await textOf(field(page, 'Files')).toMatch(/^first\.txt \S+ last\.txt \S+ image\.png \S+$/);
    await page.locator('[aria-disabled=true]').waitFor({ state: 'detached' });
    await button(page, 'Queue it').click();

    await stateOn(page).toBe('captured');
    expect(world.sends(`${prompt} A1`)).toMatchObject([
      { files: [{ name: 'first.txt' }, { name: 'last.txt' }, { name: 'image.png' }] },
    ]);
  },
);

test.runIf(isFullRun)('the form refuses in its own words, and holds back a secret', async ({ world, open, prompt }) => {
  await using _ = await pausing(world);
  const page = await open('#/');
  await button(page, 'New round').click();
  await field(page, 'Prompt').fill(prompt);

  await attach(page, 'empty.txt', Buffer.alloc(0));
  await refusalOn(page).toBe('empty.txt cannot be attached: it is empty. input_unreadable');
  await field(page, 'Model').fill('pro');
  await field(page, 'Effort').selectOption('instant');
  await button(page, 'Queue it').click();
  await refusalOn(page).toBe('“model” pro is an effort itself, and does not go with the effort instant. bad_usage');

  await field(page, 'Model').clear();
  await button(page, 'List').click();
  await page.getByRole('combobox', { name: 'Model' }).selectOption('GPT-5.5');
  const large = randomBytes(7_000_000);
  await attach(page, 'large.bin', large);
  await textOf(field(page, 'Files')).toContain('large.bin');
  await attach(page, '.env', Buffer.from('A=1'));
  await textOf(field(page, 'Files')).toContain('.env');
  await page.locator('[aria-disabled=true]').waitFor({ state: 'detached' });
  await button(page, 'Queue it').click();
  await refusalOn(page).toContain('.env has the name of a secret');
  await page.getByLabel('Send it anyway').check();
  await button(page, 'Queue it').click();

  await stateOn(page).toBe('queued');
  expect((await world.call('rounds', { state: 'queued' })).rounds).toMatchObject([
    { model: { requested: 'GPT-5.5' }, attachments: [{ bytes: large.length }, { name: '.env' }] },
  ]);
});
