import { expect } from 'vitest';
import { beforeSentinel, withSentinel } from '../../machines/round/sentinel.ts';
import type { Layout } from '../../src/browser/injected/chat/types.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { selectorFlaw } from '../../src/providers/selector-syntax.ts';
import { evidenceOf, finishedAfterMs } from '../../workers/round/answer/finish-rule.ts';
import { showsApp } from '../../workers/round/answer/verdict.ts';
import { SENTINEL, show, siteWith, test } from '../support/pages.ts';

const escaped = (text: string): string => text.replaceAll('<', '&lt;');
const [PROMPT, END] = [escaped(withSentinel('Ours', SENTINEL)), `<p>${escaped(SENTINEL)}</p>`];
const button = (label: string): string => `<button aria-label="${label}"></button>`;
const BAR = `<div>${['Copy', 'Like', 'Share'].map(button).join('')}</div>`;
const asked = (html = PROMPT): string => `<div class="user">${html}</div>`;
const said = (html: string): string => `<div><div class="text">${html}</div>${BAR}</div>`;
const chat = (thread: string, controls = button('Send')): string =>
  `<main><div>${thread}</div><div><div contenteditable role="textbox"></div><div id="row">${controls}</div></div></main>`;

const known = { userText: '.user', answer: '.text' };
const [ONE, ALIKE] = [said(`<p>One.</p>${END}`), asked(`<div class="text">${PROMPT}</div>`)];

// `taken` is what a round would take from the page itself.
test.for<[string, Partial<Layout>, string, string | null]>([
  ['our message, drawn as an answer is', known, ALIKE, null],
  ['that, and then an answer in parts', { ...known, joinsAnswer: true }, ALIKE + ONE, 'One.'],
  ['an echo of our prompt', known, asked() + said(`<p>${PROMPT}</p>`), null],
  ['a selector that matches each paragraph', { ...known, answer: '.text p' }, asked() + ONE, null],
  ['a message that only the fallback finds', { answer: '.text' }, asked() + ONE, 'One.'],
  [
    'that, and a later turn that repeats the sentinel',
    { answer: '.text' },
    `${asked()}${ONE}<h5>More</h5>${said(`<p>Two.</p>${END}`)}`,
    null,
  ],
  [
    'thinking that is folded within the answer',
    {},
    asked() + said(`<details><summary>Thinking</summary><p>Draft.</p></details><p>One.</p>${END}`),
    'One.',
  ],
  [
    'thinking that is veiled within the answer',
    {},
    asked() + said(`<div style="visibility:hidden"><p>Draft.</p></div><p>One.</p>${END}`),
    null,
  ],
])('no wrong answer comes of %s', async ([, layout, thread, taken], { page }) => {
  const tab = await show(page, siteWith(layout), chat(thread));

  const look = await tab.look();

  const isFinished = !!look.turn && finishedAfterMs(evidenceOf(look.turn, SENTINEL, 'unseen', 'none')) === 0;
  const isProven = isFinished && look.turn!.answer!.isSure;
  expect(isProven ? beforeSentinel(await tab.markdown(), SENTINEL) : null).toBe(taken);
});

test.for([
  ['Send', button('Lähetä'), 'armed'],
  ['the same control, drawn anew', button('Puhu'), 'no_send_button'],
  ['a Stop that is known by its icon', '<button aria-label="Pysäytä" class="stop"></button>', 'no_send_button'],
])('in a language that we do not know, typing brings %s', async ([, after, arming], { page }) => {
  const tab = await show(page, siteWith({ stop: '.stop' }), chat('', button('Puhu')));

  await tab.script('type("Ours")');
  await page.locator('#row').evaluate((row, html) => void (row.innerHTML = html), after!);

  expect(await tab.script('arm("latch", 1000)')).toBe(arming);
});

test("a row of controls on a changed page is not the builder's word that the app is built", async ({ page }) => {
  const builder = providerNamed('aistudio-build');

  const look = await (await show(page, builder, chat(asked() + said('<p>Writing the files.</p>')))).look();

  expect([look.turn?.hasActions, showsApp(builder, look)]).toEqual([true, false]);
});

test("AI Studio's limit is a notice in place of the answer, but not in the model's thoughts", async ({ page }) => {
  const noticeOf = async (html: string) => {
    const user = `<div data-turn-role="User"><ms-text-chunk>${PROMPT}</ms-text-chunk></div>`;
    const model = `<div data-turn-role="Model"><div class="turn-content">${html}</div></div>`;
    return (await (await show(page, providerNamed('aistudio'), chat(user + model))).look()).turn!.notice?.code;
  };
  const text = "You've reached your rate limit.";

  expect(await noticeOf(text)).toBe('rate_limited');
  expect(await noticeOf(`<ms-thought-chunk><ms-text-chunk>${text}</ms-text-chunk></ms-thought-chunk>`)).toBeUndefined();
});

test("a site file's selector is refused just when the browser would refuse it", async ({ page }) => {
  const selectors =
    String.raw`svg|a; [x|a]; [*|href]; #-1; #a-1; a >> b; a > > b; a > b; a:has(b:has(c)); a:has(b):has(c);
    a:has(b:not(:has(c))); a:not(:has(> b)); a:not(> b); a:not(); a:has(); a:is; [a=b z]; [a="b z" i]; a /deep/ b;
    a:checked(x); a:checked; a:nth-child; a:nth-child(); a:nth-child(2); a:lang(en); 50%; [a]b; [a] b; .a*; .a *; .sm\:flex`.split(
      /;\s+/,
    );

  const refused = await page.evaluate(
    (all) => all.filter((selector) => !CSS.supports(`selector(${selector})`)),
    selectors,
  );

  expect(selectors.filter(selectorFlaw)).toEqual(refused);
});
