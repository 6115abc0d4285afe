import { expect } from 'vitest';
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
  await textOf(card(page, 'Step')).toMatch(/Input.*"code".*Output.*"<b>tea<\/b>"/);
  await textOf(card(page, 'Steps').locator('[aria-current=step]')).toMatch(/^approve .* asking$/);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT, fullPage: true });
  await button(page, 'Approve').click();

  await stateOn(page).toMatch(/completed/i);
  expect(await card(page, 'Steps').locator('.untaken').count()).toBe(0);
});
