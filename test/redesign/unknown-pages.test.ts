import { expect } from 'vitest';
import { beforeSentinel, withSentinel } from '../../machines/round/sentinel.ts';
import type { SelectorReport, Layout } from '../../src/browser/injected/chat/types.ts';
import { evidenceOf, finishedAfterMs } from '../../workers/round/answer/finish-rule.ts';
import { SENTINEL, show, siteWith, test } from '../support/pages.ts';

const escaped = (text: string): string => text.replaceAll('<', '&lt;');
const [PROMPT, END] = [escaped(withSentinel('Ours', SENTINEL)), `<p>${escaped(SENTINEL)}</p>`];
const ICON = '<svg width="16" height="16"></svg>';
const button = (label: string, more = ''): string => `<button aria-label="${label}" ${more}>${ICON}</button>`;
const BAR = `<div>${button('Copy')}${button('Retry')}${button('Undo')}</div>`;
const text = (html: string): string => `<div class="text">${html}</div>`;
const [ANSWER, DRAFT] = [text(`<p>One.</p>${END}`), text(`<p>Draft.</p>${END}`)];
const form = (controls = button('Send'), field = '<textarea></textarea>'): string => `<div>${field}${controls}</div>`;
const chat = (turn: string, composer = form()): string =>
  `<main><div><div class="user">${PROMPT}</div><div>${turn}</div></div>${composer}</main>`;
const inShadow = (html: string): string =>
  `<div><template shadowrootmode="open"><style>p{}</style>${html}</template></div>`;

const thinking = {
  'a fold': `<details open><summary>Working</summary>${DRAFT}</details>`,
  'a class': `<div class="reasoning-content">${DRAFT}</div>`,
  'a tag': `<model-thoughts style="display:block">${DRAFT}</model-thoughts>`,
  'a class and a heading': `<div class="thought-box"><div role="button">Plan ${button('')}</div>${DRAFT}</div>`,
  'an unfolded heading': `<div><button aria-expanded="true">Thinking</button>${DRAFT}</div>`,
  'a heading that names its panel': `<button aria-expanded="true" aria-controls="a">Reasoning</button><div id="a">${DRAFT}</div>`,
};

/** `taken` is what the page alone proves, at once. */
const turns: [string, string, taken: string | null][] = [
  ...Object.entries(thinking).flatMap(([mark, html]): typeof turns => [
    [`thinking alone, marked by ${mark}`, chat(html + BAR), null],
    [`an answer after thinking that is marked by ${mark}`, chat(html + ANSWER + BAR), 'One.'],
  ]),
  [
    'thinking within the answer',
    chat(text(`<div class="thinking"><p>Draft.</p></div><p>One.</p>${END}`) + BAR),
    'One.',
  ],
  ['what may be thinking', chat(`<div><button>Thinking</button>${DRAFT}</div>${BAR}`), null],
  ['an answer under "Thought for 3s"', chat(`<div><button>Thought for 3s</button>${ANSWER}</div>${BAR}`), 'One.'],
  [
    'a turn whose class says that it has thinking',
    chat(`<div class="has-thinking group/thinking">${ANSWER}</div>${BAR}`),
    'One.',
  ],
  ['no action bar', chat(ANSWER), null],
  [
    'a bar that is mostly disabled',
    chat(`${ANSWER}<div>${button('Copy')}${button('Retry', 'disabled')}${button('Undo', 'disabled')}</div>`),
    null,
  ],
  ['a bar with one disabled control', chat(ANSWER + BAR.replace('"Undo"', '"Undo" disabled')), 'One.'],
  ['a bar of nested buttons', chat(`${ANSWER}<div role="button">${button('Copy')}</div>`), 'One.'],
  ['a disabled composer', chat(ANSWER + BAR, form(undefined, '<textarea disabled></textarea>')), null],
  ['a Stop with no name', chat(ANSWER + BAR, form('<button><i id="stop-icon"></i></button>')), null],
  ['a disabled Stop', chat(ANSWER + BAR, form(button('Stop', 'disabled'))), 'One.'],
  ['a skeleton in the answer', chat(text(`<p>One.</p><div data-testid="codeSkeleton"></div>${END}`) + BAR), null],
  ['an empty listing', chat(text(`<p>One.</p><pre></pre>${END}`) + BAR), null],
  ['a hidden spinner', chat(text(`<p>One.</p><div class="spinner" hidden></div>${END}`) + BAR), 'One.'],
  ['everything in a shadow root', inShadow(chat(thinking['a class'] + ANSWER + BAR)), 'One.'],
  ['each part in a shadow root of its own', chat(inShadow(ANSWER) + inShadow(BAR), inShadow(form())), 'One.'],
  [
    'an answer in a slot',
    chat(`<div><template shadowrootmode="open"><slot></slot>${BAR}</template>${ANSWER}</div>`),
    'One.',
  ],
  ['a Stop in a shadow root', chat(ANSWER + BAR, inShadow(form(button('Stop')))), null],
];

const layouts: Record<string, Partial<Layout>> = {
  'no selector': {},
  'an answer selector': { answer: '.text' },
  'every selector': { userText: '.user', answer: '.text', copy: '[aria-label="Copy"]' },
};

test.for(Object.entries(layouts))('with %s, the same checks hold', async ([, layout], { page }) => {
  const outcomes: [string, string | null][] = [];
  for (const [name, html] of turns) {
    const tab = await show(page, siteWith(layout), html);
    const turn = (await tab.look()).turn!;
    const isProven = finishedAfterMs(evidenceOf(turn, SENTINEL, 'unseen', 'none')) === 0 && turn.answer!.isSure;
    outcomes.push([name, isProven ? beforeSentinel(await tab.markdown(), SENTINEL) : null]);
  }

  expect(Object.fromEntries(outcomes)).toEqual(Object.fromEntries(turns.map(([name, , taken]) => [name, taken])));
});

test('a reply that is drawn just as our message is still our answer', async ({ page }) => {
  const tab = await show(
    page,
    siteWith(),
    `<main><div>${text(`<p>${PROMPT}</p>`)}${ANSWER}${BAR}</div>${form()}</main>`,
  );

  expect([(await tab.look()).turn!.isLast, beforeSentinel(await tab.markdown(), SENTINEL)]).toEqual([true, 'One.']);
});

test.for([
  ['a class that calls it so', `<button>${ICON}</button><button id="it" class="submit-button">${ICON}</button>`, true],
  ['no mark, and no other beside it', `<button id="it">${ICON}</button>`, true],
  ['a name on the button within it', `<div role="button">${button('Send', 'id="it"')}</div>`, true],
  [
    'the name of its picture',
    '<button id="it"><img alt="Send" width="16" height="16"></button><button>Help</button>',
    true,
  ],
  ['the word Ask, and no other beside it', '<button id="it">Ask</button>', true],
  ['an arrow, and no other beside it', '<button id="it">➤</button>', true],
  ['no mark, and another like it', `<button>${ICON}</button><button>${ICON}</button>`, false],
  ['the mark of a microphone', `<button class="mic-button">${ICON}</button>`, false],
] as const)('a Send with no name but %s, in a shadow root', async ([, controls, isFound], { page }) => {
  const tab = await show(page, siteWith(), inShadow(`<main>${form(controls)}</main>`));
  await page.clock.install();
  await tab.script('type("Ours")');
  await page.clock.fastForward(2000);

  expect(await tab.script('arm("latch", 60000)')).toBe(isFound ? 'armed' : 'no_send_button');
  if (isFound) await page.locator('#it').click();
  expect((await tab.look()).latch?.status).toBe(isFound ? 'fired' : undefined);
});

test.for([
  ['no control', '', true],
  ['only a control for something else', '<button>Clear</button>', true],
  ['a disabled Send', '<button disabled>Send</button>', false],
  ['two Sends', '<button>Send</button><button>Send</button>', false],
  ['a Stop', button('Stop'), false],
] as const)('whether Enter sends from a composer with %s', async ([, controls, isEnter], { page }) => {
  const tab = await show(page, siteWith(), `<main>${form(controls)}</main>`);
  await page.clock.install();
  await tab.script('type("Ours")');
  await page.clock.fastForward(2000);

  expect([await tab.script('arm("latch", 60000)'), await tab.script('sendPoint()')]).toEqual(
    isEnter ? ['armed', 'enter'] : ['no_send_button', null],
  );
});

test.for([
  ['for messages', `<input placeholder="Type a message">${button('Submit')}`, 'Ours', 'armed'],
  ['beside a Send', `<input>${button('Send')}`, 'Ours', 'armed'],
  ['and a prompt of two lines', `<input>${button('Send')}`, 'Two\nlines', 'text_differs'],
  ['of no stated purpose', `<input>${button('Submit')}`, 'Ours', 'text_differs'],
  ['for a search', `<input placeholder="Search messages">${button('Submit')}`, 'Ours', 'text_differs'],
  ['for a login', `<input autocomplete="email">${button('Send')}`, 'Ours', 'text_differs'],
])('a one-line field %s', async ([, fields, prompt, arming], { page }) => {
  const tab = await show(page, siteWith(), `<form>${fields}</form>`);

  await tab.script(`type(${JSON.stringify(withSentinel(prompt!, SENTINEL))})`);

  expect(await tab.script('arm("latch", 1000)')).toBe(arming);
  if (arming === 'armed') expect(await tab.draft()).toBe(withSentinel('Ours', SENTINEL).replace('\n\n', ' '));
});

test.for([
  ['onlyThinking', chat(thinking['a fold'] + BAR)],
  ['noSentinel', chat(text('<p>Half of it</p>') + BAR)],
  ['stillAtWork', chat(ANSWER + BAR, form(button('Stop')))],
  ['placeholder', chat(text(`<p>One.</p><div class="skeleton"></div>${END}`) + BAR)],
  ['noActionBar', inShadow(chat(ANSWER))],
  ['noClearStart', chat(`<div><p>A note.</p></div>${ANSWER}${BAR}`)],
])('a page that is saved and shown again still tells what it lacks: %s', async ([lack, html], { page }) => {
  const saved = await (await show(page, siteWith(), html!)).script<string>('savedPage(true)');
  const tab = await show(page, siteWith(), '');

  await tab.script(`showSavedPage(${JSON.stringify(saved)})`);

  expect((await tab.script<SelectorReport>('checkup()')).lacks).toEqual([lack]);
});

test("a report's page keeps only the given words, also in labels, notices and ids", async ({ page }) => {
  const elsewhere = `<aside><button aria-label="Open Marmalade" data-chat="c7f3a9" id="chat-c7f3a9">Marmalade</button>
    <p role="alert">Welcome, Ada Lovelace</p></aside>`;
  const tab = await show(page, siteWith(), elsewhere + chat(ANSWER + BAR));

  const saved = await tab.script<string>(`pageWithOnly(${JSON.stringify(`one copy ${SENTINEL}`)})`);

  expect(saved).not.toMatch(/Marmalade|c7f3a9|Lovelace/);
  expect(saved).toMatch(/class="text"[^]*One\.[^]*WEBGPT_DONE[^]*aria-label="Copy"/);
});
