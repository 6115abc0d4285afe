import { expect } from 'vitest';
import { isFullRun } from '../support/fixtures.ts';
import { js } from '../workflows/model.ts';
import { settledRun, startRun } from '../workflows/support.ts';
import { button, card, link, stateOn, test, textOf } from './fixtures.ts';

test("a run's page shows each step's input and output, takes an approval, and follows the run", async ({
  world,
  open,
}) => {
  const steps = [
    { tool: 'tab.new', as: 'tab' },
    js('["<b>tea</b>", "jam"]', { as: 'items' }),
    { each: '%{items}', steps: [js('%{item}.length'), { parallel: [[js('location.href')], [{ sleep: '10ms' }]] }] },
    { approve: 'Order %{items.length} items?' },
    { if: '%{items}', name: 'if there are any', tool: 'tab.close' },
  ];
  const id = await startRun(world, { name: 'Weekly order', steps });
  await settledRun(world, id);
  const page = await open('#/runs');
  await link(page, 'Weekly order').click();

  await stateOn(page).toMatch(/needs human/i);
  await card(page, 'Steps')
    .getByRole('button', { name: /^js \["/ })
    .click();
  await textOf(card(page, 'Step')).toMatch(/Input code .*Output.*"<b>tea<\/b>"/);
  await textOf(card(page, 'Steps').locator('[aria-current=step]')).toMatch(/^approve .* asking$/);
  await button(page, 'Approve').click();

  await stateOn(page).toMatch(/completed/i);
  expect(await card(page, 'Steps').locator('.untaken').count()).toBe(0);
});

test('a question stays under the pointer while others come and go', async ({ world, open }) => {
  const asking = (word: string) => [{ approve: `${word}?`, as: word, onError: 'continue' }];
  const gate = await startRun(world, [{ sleep: '1h' }]);
  const late = [{ tool: 'result', args: { id: gate, wait: true }, onError: 'continue' }, ...asking('Delete')];
  const id = await startRun(world, [{ parallel: [late, asking('Publish'), asking('Mail')] }]);
  const page = await open(`#/runs/${id}`);
  const decision = (word: string) => page.locator('.decision', { hasText: `${word}?` });
  const place = await button(decision('Mail'), 'Approve').boundingBox();

  await world.call('cancel', { id: gate });
  await decision('Delete').waitFor();
  await world.call('resume', { id, step: 2, reject: true });
  await textOf(decision('Publish')).toContain('Step 2 no longer waits');
  await page.mouse.click(place!.x + 5, place!.y + 5);

  await textOf(page.getByLabel('Outcome')).toContain('Step 3 was approved.');
  await decision('Mail').waitFor({ state: 'detached' });
  await button(decision('Delete'), 'Reject').click();
  await textOf(page.getByLabel('Outcome')).toContain('Step 4 was rejected, which fails it.');
  await stateOn(page).toBe('completed');
  expect((await settledRun(world, id)).variables).toEqual({ Publish: null, Mail: true, Delete: null });
});

const questions = ['First?', 'Second?', 'Third?', 'Fourth?'].map((approve) => ({ approve }));

test.runIf(isFullRun)('neither a double click nor a held Enter approves the next step too', async ({ world, open }) => {
  const page = await open(`#/runs/${await startRun(world, questions)}`);
  const approved: number[] = [];
  page.on('request', (request) => request.url().endsWith('/resume') && approved.push(request.postDataJSON().step));
  const asks = async (question: string) => {
    await textOf(page.getByRole('alert')).toContain(question);
    await page.locator('[aria-disabled=true]').waitFor({ state: 'detached' });
  };

  await button(page, 'Approve').click();
  await asks('Second?');
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  // Requests are reported in order, so a second approval would come before this.
  await page.waitForRequest('**/overview');
  expect(approved).toEqual([1]);
  await button(page, 'Approve').focus();
  await page.keyboard.down('Enter');
  await asks('Third?');
  await page.keyboard.down('Enter');
  await button(page, 'Cancel…').click();
  await button(page, 'Cancel the run').click();

  await stateOn(page).toBe('cancelled');
  expect(approved).toEqual([1, 2]);
});

test.runIf(isFullRun)('a cancel on a filter first shows the runs that it stops', async ({ world, open }) => {
  const id = await startRun(world, { name: 'Asker', steps: questions }, { label: 'doomed' });
  const page = await open('#/rounds?label=doomed');

  await button(page, 'Cancel matching…').click();
  await textOf(page.getByRole('dialog')).toContain('Run: Asker');
  await button(page, 'Cancel 1 workflow run').click();

  await textOf(page.getByLabel('Outcome')).toContain('Cancelled 1 workflow run.');
  expect(await world.call('status', { id })).toMatchObject({ state: 'cancelled' });
});

test.runIf(isFullRun)("a run's id in a round's address shows the run", async ({ world, open }) => {
  const page = await open(`#/rounds/${await startRun(world, [{ sleep: '1ms' }])}`);

  await stateOn(page).toBe('completed');
});
