import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { roundMachine } from '../../machines/round/machine.ts';
import { gate, MARKED, say } from '../support/fixtures.ts';
import { unprovenRound } from '../support/operator.ts';
import { stalledRound } from '../support/stories.ts';
import { button, card, link, routeOf, stateOn, test, textOf, unsentRound } from './fixtures.ts';

const stepsIn = (page: Page, selector: string) =>
  expect.poll(() => page.locator(selector).evaluateAll((steps) => steps.map(({ dataset }) => dataset.step)));
const offered = (page: Page) => expect.poll(() => page.locator('.page-head .buttons button').allInnerTexts());

test('a new round lights its path, grows its answer, and can be followed up', async ({ world, open, prompt }) => {
  const stall = gate();
  const rest = '\n\n| n |\n| --: |\n| 7 |\n\n3. `third`';
  world.site.script(prompt, { steps: [say('It is **bold**'), stall.pause, say(rest), MARKED] });
  const page = await open('#/');
  const answer = card(page, 'Answer');

  await button(page, 'New round').click();
  await page.getByLabel('Prompt').fill(`${prompt}\n\nSecond line.`);
  await button(page, 'Queue it').click();

  await textOf(answer.locator('strong')).toBe('bold');
  await textOf(answer).toContain('so far');
  await stepsIn(page, '[aria-current=step]').toEqual(['awaiting']);
  const path = ['queued', 'leasing', 'preflight', 'preparing', 'sending', 'awaiting'];
  await stepsIn(page, '[data-visited=true]').toEqual(path);
  await stepsIn(page, '[data-step]').toEqual(Object.keys(roundMachine.states));
  await page.locator('[data-step=cancelled]').hover();
  await expect.poll(() => page.locator('.possible title').allTextContents()).toEqual(['cancelled to queued']);

  stall.open();

  await stateOn(page).toBe('captured');
  const id = routeOf(page).split('/').at(-1)!;
  const { round, timeline, answer_sha256 } = await world.call('show', { id });
  await textOf(answer).toMatch(/^Answer \d+ chars It is bold n 7 third$/);
  await textOf(answer.locator('td.right, ol[start="3"] code')).toBe('7 third');
  await textOf(card(page, 'Prompt')).toBe(`Prompt ${prompt} Second line.`);
  await textOf(card(page, 'Timeline').locator('li code:first-of-type')).toBe(
    timeline.map(({ event }: { event: string }) => event).join(' '),
  );
  await textOf(card(page, 'Receipt')).toMatch(new RegExp(`by sentinel.*${round.conversation_url}.*${answer_sha256}`));
  await offered(page).toEqual(['Follow up']);

  await button(page, 'Follow up').click();
  await page.getByRole('textbox', { name: 'Prompt' }).fill(`After ${prompt}`);
  await button(page, 'Queue it').click();

  await textOf(answer).toContain(`You said: After ${prompt}`);
  await link(card(page, 'Thread'), `${prompt} Second line.`).click();
  await textOf(card(page, 'Thread')).toBe(`Thread Read the whole thread Follow-up After ${prompt} captured`);
  expect(world.sends(`After ${prompt}`)).toMatchObject([{ conversationId: world.sends(prompt)[0]!.conversationId }]);
});

test('a prompt that is edited after a lost reply is not taken for the first', async ({ world, open, prompt }) => {
  const page = await open('#/');
  await page.route('**/api/ask', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, 'New round').click();
  const queue = async (text: string) => {
    await page.getByRole('textbox', { name: 'Prompt' }).fill(text);
    await page.locator('[aria-disabled=true]').waitFor({ state: 'detached' });
    await button(page, 'Queue it').click();
  };
  const notice = page.getByRole('dialog').getByRole('alert');

  await queue(prompt);
  await textOf(notice).toContain('does not answer');
  await queue(`Edited ${prompt}`);
  await textOf(notice).toContain('The edit has not been queued.');
  await queue(`Edited ${prompt}`);

  await textOf(card(page, 'Answer')).toContain(`You said: Edited ${prompt}`);
  await expect.poll(() => [prompt, `Edited ${prompt}`].map((text) => world.sends(text).length)).toEqual([1, 1]);
});

test('maths is drawn by what is loaded for it, and makes no markup', async ({ world, open, prompt }) => {
  const undrawn = String.raw`\(\href{https://a.test}{b}\) \(\nope <img src=x>\) \(5% more\) \(\begin{alignedat}{99999999}a\end{alignedat}\)`;
  const answer = String.raw`\(2*3*4\) \[\vec{x} = \begin{alignedat}{1} \text{<img src=x>} \end{alignedat}\] ${undrawn}`;
  world.site.script(prompt, { answer });
  const { id } = await world.ended(await world.ask(prompt));
  const page = await open('#/');
  await button(page, 'New round').waitFor();
  expect(await page.locator('link[href*=maths]').count()).toBe(0);

  await page.evaluate(`location.hash = '#/rounds/${id}'`);

  const drawn = card(page, 'Answer');
  await expect.poll(() => drawn.locator('.katex-html').first().textContent()).toBe('2∗3∗4');
  await textOf(drawn.locator('.formula > code')).toBe(undrawn);
  expect(await drawn.locator('.markdown').locator('a, img, [href]').count()).toBe(0);
  expect(await page.evaluate(`document.fonts.load('1em KaTeX_Main').then(({ length }) => length)`)).toBe(1);
});

test('a running round’s tab is shown when asked, and the round is cancelled', async ({ world, open, prompt }) => {
  const { id } = await stalledRound(world, prompt);
  const isInFront = async () => {
    const { targetInfos } = await (await world.person.cdp()).call('Target.getTargets', { filter: [{ type: 'tab' }] });
    return targetInfos.some(({ url, embedderData }: any) => url.startsWith('https:') && embedderData.tabActive);
  };
  const page = await open(`#/rounds/${id}`);
  await offered(page).toEqual(['Follow up', 'Show the tab', 'Cancel…']);
  expect(await isInFront()).toBe(false);

  await button(page, 'Show the tab').click();
  await expect.poll(isInFront).toBe(true);
  await button(page, 'Cancel…').click();
  await button(page, 'Cancel the round').click();

  await stateOn(page).toBe('cancelled');
  await textOf(page.getByLabel('Outcome')).toBe(`Cancelled the round. surf cancel ${id}`);
  expect(await world.status(id)).toMatchObject({ state: 'cancelled', sent: 'yes' });
});

test('a round that failed unsent shows its evidence, and is retried', async ({ world, open, prompt }) => {
  const page = await open(`#/rounds/${await unsentRound(world, prompt)}`);
  await textOf(page.getByRole('alert')).toContain('conversation_full');
  await offered(page).toEqual(['Retry', 'Ask again…']);
  const evidence = card(page, 'Evidence');
  await expect
    .poll(() => evidence.locator('img').evaluate((img: HTMLImageElement) => img.naturalWidth))
    .toBeGreaterThan(0);
  await evidence.getByText('The page’s text').click();
  await textOf(evidence).toContain('https://chatgpt.com/c/');

  await button(page, 'Retry').click();

  await stateOn(page).toBe('captured');
  await textOf(card(page, 'Answer')).toContain(`You said: ${prompt}`);
  expect(world.sends(prompt)).toHaveLength(1);
});

test('half an answer is labelled so, and recovered without a send', async ({ world, open, prompt }) => {
  const { id, goOn } = await stalledRound(world, prompt, { deadline: '1s' });
  const page = await open(`#/rounds/${id}`);
  await textOf(card(page, 'Answer')).toMatch(/partial, not proven \d+ chars You said:$/);
  await offered(page).toEqual(['Recover', 'Ask again…']);
  goOn();

  await button(page, 'Recover').click();

  await textOf(card(page, 'Answer')).toMatch(new RegExp(`^Answer \\d+ chars You said: ${prompt}$`));
  expect(world.sends(prompt)).toHaveLength(1);
});

test('an unproven send goes again only on the person’s word', async ({ world, open, prompt }) => {
  await expect.poll(() => world.person.busyTabs()).toEqual([]);
  const id = await unprovenRound(world, prompt);
  const page = await open('#/');
  await textOf(card(page, 'Needs you')).toContain('delivery_not_proven');
  await expect.poll(() => page.title()).toBe('(1) surf needs you');
  expect(await button(page, 'Retry').count()).toBe(0);

  await button(page, 'Cancel…').click();
  await textOf(page.getByRole('dialog')).toContain('The site may have the prompt');
  await button(page, 'Leave it').click();

  await button(page, 'Resend…').click();
  expect(await link(page, 'your recent conversations on ChatGPT').getAttribute('href')).toBe('https://chatgpt.com/');
  expect(await button(page, 'Resend').isDisabled()).toBe(true);
  await page.getByRole('checkbox').check();
  expect([(await world.status(id)).state, world.sends(prompt)]).toEqual(['needs_human', []]);
  await button(page, 'Resend').click();

  expect(await world.ended(id)).toMatchObject({ state: 'captured' });
  expect(world.sends(prompt)).toHaveLength(1);
});

test('HTML, script links and remote images stay inert, even without the content policy', async ({ world, open }) => {
  const html = '<img src="https://remote.example/a.png" onerror="document.title=1"><script>document.title=1</script>';
  const answer = [
    html,
    '[script](javascript:document.title=1) [mixed](JaVaScRiPt&#58;x) [data](data:text/html,x) <javascript:x>',
    '[near](/api/cancel) [bare](//remote.example/b) [file](file:///a) [web](https://remote.example/page)',
    '![picture](https://remote.example/c.png) ![inline](data:image/png;base64,AAAA)',
    '<iframe src="https://remote.example/d"></iframe><style>@import "https://remote.example/e";</style>',
    `${'*a '.repeat(120)}deep${' a*'.repeat(120)}`,
    `${'> '.repeat(50)}quoted`,
  ].join('\n\n');
  const stall = gate();
  world.site.script(html, { steps: [say(answer), stall.pause, MARKED] });
  const id = await world.ask(html, { label: html });
  const page = await open(`#/rounds/${id}`, { bypassCSP: true });
  const expectInert = async () => {
    await textOf(page.locator('main')).toContain(html);
    expect(await page.locator('main').locator('img, script, iframe, style').count()).toBe(0);
    expect(await page.title()).toBe('surf');
  };
  const expectInertAnswer = async () => {
    await textOf(card(page, 'Answer')).toMatch(/onerror.*<iframe.*deep.*quoted/);
    const links = await card(page, 'Answer')
      .getByRole('link')
      .evaluateAll((all: HTMLAnchorElement[]) => all.map(({ href, rel }) => [new URL(href).origin, rel].join()));
    expect(new Set(links)).toEqual(new Set(['https://remote.example,noreferrer']));
    await link(page, '[image: picture]').waitFor();
    await expectInert();
  };

  await expectInertAnswer();
  stall.open();
  await card(page, 'Answer').getByLabel('Copy the answer').waitFor();
  await expectInertAnswer();

  for (const [view, part] of [
    ['Rounds', 'tbody'],
    ['Overview', '.latest'],
  ] as const) {
    await link(page, view).click();
    await page.locator(part).waitFor();
    await expectInert();
  }
});
