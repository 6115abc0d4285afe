import { expect } from 'vitest';
import { stall, THREE } from '../panels/support.ts';
import { isFullRun } from '../support/fixtures.ts';
import { button, card, link, routeOf, stateOn, test, textOf } from './fixtures.ts';

test.runIf(isFullRun)(
  "a panel's answers grow side by side, and the judge's follows",
  async ({ world, open, prompt }) => {
    world.site.script(prompt, { answer: 'A **bold** claim, with `<img src=x>`.' }, 'chatgpt');
    world.site.script('Several assistants', { answer: 'A is bolder.' });
    const goOn = stall(world, prompt, 'claude');
    stall(world, prompt, 'gemini');
    const id = await world.ask(prompt, { provider: THREE, quorum: 2, judge: 'chatgpt' });
    const page = await open('#/rounds');
    await link(page, 'panel').first().click();
    const seats = ['A: ChatGPT', 'B: Claude', 'C: Gemini'].map((name) => card(page, name));

    await textOf(seats[0]!).toContain('A bold claim, with <img src=x>.');
    await textOf(seats[1]!).toContain('Slow');
    await textOf(card(page, 'Judge: ChatGPT')).toContain('once the answers are in');
    expect(routeOf(page)).toBe(`#/rounds/${id}`);
    const boxes = await Promise.all(seats.map((seat) => seat.boundingBox()));
    expect(new Set(boxes.map((box) => box!.y)).size).toBe(1);

    goOn();
    await stateOn(page).toBe('captured');
    await textOf(card(page, 'Judge: ChatGPT')).toContain('A is bolder.');
    // As the reply is while a judge, whose machine is away, has yet to stop.
    await page.route('**/api/panel.cancel', async (route) =>
      route.fulfill({ json: { ...(await (await route.fetch()).json()), ended_at: null } }),
    );
    await button(page, 'Cancel the rest…').click();
    await button(page, 'Cancel the rounds').click();
    await textOf(page.getByLabel('Outcome')).toContain('Still cancelling');
    await textOf(seats[2]!).toContain('cancelled');
    await link(seats[1]!, 'Open the round').click();
    await link(page, 'In a panel').click();
    await textOf(seats[1]!).toContain('Slow and sure.');
  },
);
