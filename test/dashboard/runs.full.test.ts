import { expect } from 'vitest';
import { say } from '../support/fixtures.ts';
import { settledRun, startRun, stateOf } from '../workflows/support.ts';
import { button, card, link, pausing, routeOf, stateOn, test, textOf, titlesOn } from './fixtures.ts';

const ask = (prompt: string) => ({ tool: 'ask', args: { prompt } });

test('a schedule names its workflow and its own time, and can be run, paused and removed', async ({ world, open }) => {
  await settledRun(world, await startRun(world, { name: 'Other', steps: [{ sleep: 0 }] }));
  const definition = { name: 'Digest', steps: [{ sleep: 0 }] };
  await world.call('do', { definition, cron: '0 7 29 2 *', timezone: 'Europe/Paris', label: 'morning' });
  const page = await open('#/runs', { timezoneId: 'America/New_York' });
  const schedules = card(page, 'Schedules');
  await textOf(schedules).toMatch(/morning runs Digest .*29 Feb \d+, 07:00 Europe\/Paris/);

  await button(schedules, 'Run now').click();
  await textOf(schedules).toContain('completed');
  await link(schedules, 'morning').click();
  await titlesOn(page).toEqual(['Digest']);
  await page.getByRole('link', { name: /^failed/i }).click();
  expect(routeOf(page)).toBe('#/runs?state=failed&label=morning');
  await link(page, 'Clear the filter').click();
  await page
    .getByRole('navigation', { name: 'State' })
    .getByRole('link', { name: /^completed/i })
    .click();
  await link(page.getByRole('table'), 'morning').click();
  expect(routeOf(page)).toBe('#/runs?state=completed&label=morning');

  await button(schedules, 'Pause').click();
  await button(schedules, 'Unpause').waitFor();
  expect((await world.call('workflow.schedules')).schedules).toMatchObject([{ paused: true }]);
  await button(schedules, 'Remove…').click();
  await button(page, 'Remove it').click();
  await schedules.waitFor({ state: 'detached' });
  expect(await world.call('workflow.schedules')).toEqual({ schedules: [] });
});

test("a run shows its round's wait, with the remedy", async ({ world, open, prompt }) => {
  await using _ = await pausing(world);
  const page = await open(`#/runs/${await startRun(world, [ask(prompt)])}`);

  await textOf(card(page, 'It waits for this round')).toMatch(/paused/);
  await button(page, 'Resume').click();
  await stateOn(page).toBe('completed');
});

test('a step that failed after sending is offered asking again, and not Resume', async ({ world, open, prompt }) => {
  world.site.script(prompt, { steps: [say('One, tw'), { kind: 'end', how: 'max_tokens' }] });
  const { id } = await settledRun(world, await startRun(world, [ask(prompt)]));
  const page = await open(`#/runs/${id}`);
  await textOf(page.locator('.decision fieldset')).toBe('Ask again… Skip the step… Step 1');

  await button(page, 'Ask again…').click();
  await button(page, 'Send it again').click();

  await expect.poll(() => world.sends(prompt).length).toBe(2);
});

test('a step that could only fail again is offered a correction', async ({ world, open }) => {
  const { id } = await settledRun(world, await startRun(world, [{ set: { x: {} } }, { yield: '%{x.typo}' }]));
  const page = await open(`#/runs/${id}`);

  await textOf(page.locator('.decision')).toContain(`surf resume ${id} --file FILE Skip the step… Step 2`);
});

test('skipping a rejected approval asks first', async ({ world, open }) => {
  const id = await startRun(world, [{ approve: 'Publish?' }, { yield: 'published' }]);
  const page = await open(`#/runs/${id}`);
  await button(page, 'Reject').click();

  await button(page, 'Skip the step…').click();
  await textOf(page.getByRole('dialog')).toContain('nobody agreed');
  expect(await stateOf(world, id)).toBe('failed');
  await button(page, 'Skip it').click();

  await stateOn(page).toBe('completed');
});

test.for([1280, 390])(
  'each of 130 steps can be reached, with its details in view at %i px',
  async (width, { world, open }) => {
    const steps = Array.from({ length: 130 }, (_, index) => ({ name: `Part ${index + 1}`, set: { n: index + 1 } }));
    const { id } = await settledRun(
      world,
      await startRun(
        world,
        steps.flatMap((step, index) => (index % 10 ? step : [{ sleep: '1ms' }, step])),
        { again: true },
      ),
    );
    const page = await open(`#/runs/${id}`, { viewport: { width, height: 800 } });
    async function expectInView(pattern: RegExp) {
      await textOf(card(page, 'Step')).toMatch(pattern);
      const { y } = (await card(page, 'Step').getByRole('figure').boundingBox())!;
      expect([y > 0, y < 760]).toEqual([true, true]);
    }

    await card(page, 'Steps')
      .getByRole('button', { name: /^Part 18 / })
      .click();
    await expectInView(/Part 18 .*Input 18/);
    await button(page, 'Earlier steps').click();
    await card(page, 'Timeline')
      .getByRole('button', { name: /^2\. Part 1 / })
      .click();
    await expectInView(/2\. Part 1 .*Input 1$/);
  },
);

test('a question is drawn as Markdown, with its deadline', async ({ world, open }) => {
  const steps = [
    { input: '## Review\n\n- Add an **index**\n- <b>Mind</b> the lock\n\nWhat has changed?', timeout: '2h' },
  ];
  const page = await open(`#/runs/${await startRun(world, steps)}`);

  await textOf(page.locator('.decision li')).toBe('Add an index <b>Mind</b> the lock');
  await textOf(page.getByRole('timer')).toMatch(/^Answer within (1h 5\dm|2h 0m), by /);
});

test('a run whose round is signed out needs a person, says why, and leads there', async ({ world, open, prompt }) => {
  world.site.set({ access: 'login' });
  const id = await startRun(world, { name: 'Held up', steps: [ask(prompt)] });
  const { error, awaited_round_id: round } = await settledRun(world, id);
  const page = await open('#/runs?state=needs_human');
  await textOf(page.getByRole('row', { name: /Held up/ })).toContain(error!.message);

  await link(page, 'Held up').click();
  await stateOn(page).toBe('needs human');
  await textOf(card(page, 'It waits for this round')).toContain(error!.message);
  await link(page, prompt).click();

  expect(routeOf(page)).toBe(`#/rounds/${round}`);
});
