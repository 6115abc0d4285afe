import { isDeepStrictEqual } from 'node:util';
import { expect } from 'vitest';
import { beforeSentinel, withSentinel } from '../../machines/round/sentinel.ts';
import type { SelectorReport } from '../../src/browser/injected/chat/types.ts';
import { defineProvider } from '../../src/providers/define.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { captures, formOf, FURNITURE, readCapture } from '../providers/captures.ts';
import { SENTINEL, show, test } from '../support/pages.ts';

/** A site of which nothing is known but its address. */
const unknown = (newChatUrl = 'https://chatgpt.com/') => defineProvider({ name: 'unknown', title: '', newChatUrl });

const escaped = (text: string): string => text.replaceAll('<', '&lt;');
const [PROMPT, END] = [escaped(withSentinel('Ours', SENTINEL)), `<p>${escaped(SENTINEL)}</p>`];
const buttons = (...labels: string[]): string =>
  `<div>${labels.map((label) => `<button aria-label="${label}"></button>`).join('')}</div>`;
const BAR = buttons('Copy', 'Like', 'Share');
const asked = (text = PROMPT): string => `<div><div class="a">${text}</div>${buttons('Edit', 'Copy')}</div>`;
const said = (html: string, bar = BAR, before = ''): string => `<div>${before}<div class="b">${html}</div>${bar}</div>`;
const composer = (controls = buttons('Attach', 'Send'), draft = ''): string =>
  `<div><div contenteditable role="textbox">${draft}</div>${controls}</div>`;
const chat = (thread: string, more = composer()): string => `<main><div>${thread}</div>${more}</main>`;
const ANSWER = said(`<p>One.</p><p>Two.</p>${END}`);
const thinking = (html: string): string =>
  `<div><button aria-expanded="true">Thinking</button><div>${html}</div></div>`;

// `taken` is what a round would take from the page itself.
test.for<[string, string, string | null]>([
  ['a plain turn', chat(asked() + ANSWER), 'One.\n\nTwo.'],
  [
    'a sidebar and a title that hold our prompt',
    `<nav>${PROMPT}</nav><header>${PROMPT}</header>${chat(asked() + ANSWER)}`,
    'One.\n\nTwo.',
  ],
  [
    'earlier and later turns',
    chat(asked('Old') + said('<p>Old.</p>') + asked() + ANSWER + asked('Again') + said(`<p>New.</p>${END}`)),
    'One.\n\nTwo.',
  ],
  [
    'thinking that rehearses the end',
    chat(asked() + said(`<p>One.</p>${END}`, BAR, thinking(`<p>Draft.</p>${END}`))),
    'One.',
  ],
  ['our prompt alone', chat(asked()), null],
  ['an echo of our prompt', chat(asked() + said(`<p>${PROMPT}</p>`)), null],
  [
    'an echo whose sentinel has a line of its own',
    chat(asked() + said(`<p>${PROMPT.replace(' &lt;', '</p><p>&lt;')}</p>`)),
    null,
  ],
  ['thinking alone', chat(asked() + said(thinking(`<p>Draft.</p>${END}`))), null],
  [
    'thinking, and an answer with no sentinel',
    chat(asked() + said('<p>One.</p>', BAR, `<div><p>Draft.</p>${END}</div>`)),
    null,
  ],
  ['a sentinel within a sentence', chat(asked() + said(`<p>I must end with ${escaped(SENTINEL)}</p>`)), null],
  ["no action bar but the composer's", chat(asked() + said(`<p>One.</p>${END}`, '')), null],
  [
    'prose that may be a note or a first part',
    chat(asked() + said(`<p>Two.</p>${END}`, BAR, '<div><p>One.</p></div>')),
    null,
  ],
  ['a person who quotes the sentinel', chat(asked() + said('<p>One.</p>') + asked(END)), null],
  ['the answer to a later message', chat(asked() + said('<p>One.</p>') + `<h5>Go on</h5>${ANSWER}`), null],
  ['a Stop button', chat(asked() + ANSWER, composer(buttons('Attach', 'Stop response'))), null],
])('with no selector, and %s', async ([, html, taken], { page }) => {
  const tab = await show(page, unknown(), html);

  const { turn } = await tab.look();

  const { answer, hasActions, generating } = turn!;
  const isProven = answer?.isSure && hasActions && !generating && beforeSentinel(answer.tail, SENTINEL) !== null;
  expect(isProven ? beforeSentinel(await tab.markdown(), SENTINEL) : null).toBe(taken);
});

test.for([
  ['a draft', chat('', composer(undefined, PROMPT))],
  ['a draft in a textarea', chat('', `<div><textarea>${PROMPT}</textarea>${buttons('Send')}</div>`)],
  ['a link', `<a href="/c/1">${PROMPT}</a>${chat('')}`],
  ['a hidden page', `<div hidden>${asked()}</div>${chat('')}`],
])('%s is not our message', async ([, html], { page }) => {
  expect(await (await show(page, unknown(), html!)).look()).toMatchObject({ turn: null, hasComposer: true });
});

const wakes = (label: string): string =>
  `<script>addEventListener('input', () => (document.querySelector('[aria-label="${label}"]').disabled = false))</script>`;
const asleep = (label: string): string =>
  `<div><button aria-label="Liitä"></button><button aria-label="${label}" disabled></button></div>${wakes(label)}`;

test.for([
  ['a control named Send', composer(), 'armed'],
  ['one in Japanese', composer(buttons('添付', '送信')), 'armed'],
  ['one in a language that we do not know, which the text wakes', composer(asleep('Lähetä')), 'armed'],
  ['one that was there all along', composer(buttons('Liitä', 'Pysäytä')), 'no_send_button'],
  ['one that clears', composer(asleep('Clear')), 'no_send_button'],
  ['Send feedback', composer(buttons('Send feedback')), 'no_send_button'],
  ['two named Send', composer(buttons('Send', 'Submit')), 'no_send_button'],
  ['two composers', composer() + composer(), 'text_differs'],
  ['a field in a dialog', `<div role="dialog">${composer()}</div>`, 'text_differs'],
  [
    'a field for feedback',
    `<form><textarea placeholder="Your feedback"></textarea>${buttons('Submit')}</form>`,
    'text_differs',
  ],
])('only what is sure is armed: %s', async ([, html, arming], { page }) => {
  const tab = await show(page, unknown(), chat('', html));

  await tab.script('type("Ours")');

  expect(await tab.script('arm("latch", 1000)')).toBe(arming);
});

test('only the hook that broke is left to the fallback', async ({ page }) => {
  const layout = { composer: '[role="textbox"]', userText: '.a', answer: '.b', finished: '[aria-label="Like"]' };
  for (const hook of ['userText', 'answer', 'finished']) {
    const site = defineProvider({
      ...unknown(),
      models: {},
      page: { layouts: [{ name: '', ...layout, [hook]: '.gone' }] },
    });
    const tab = await show(page, site, chat(asked() + ANSWER));

    expect(await tab.look()).toMatchObject({ fallback: [hook], turn: { hasActions: true, answer: { isSure: true } } });
  }
});

/** By turn, for each of `captures`. Several were saved without their action bars, so no round would take them. */
const withoutSelectors = [
  ['exact, taken'],
  ['no answer'],
  ['exact, taken'],
  ['no answer', 'exact, no bar'],
  ['exact, no bar'],
  ['exact, no bar', 'exact, no bar', 'with a card, no bar'],
  ['with a card, no bar', 'with a card, no bar'],
  ['exact, no bar'],
  ['exact, taken', 'exact, taken'],
  ['exact, left to the copy button', 'exact, taken', 'exact, taken'],
  ['exact, left to the copy button'],
  ['with a card, left to the copy button'],
];

test.for(captures)("$file with its site's selectors switched off", async (capture, { page, saved }) => {
  const site = unknown(providerNamed(capture.provider).newChatUrl);

  const turns = await readCapture(page, site, capture, saved(capture.file));

  const outcomes = turns.map(({ look: { turn }, markdown }, index) => {
    if (markdown === null) return turn && 'no answer';
    const isExact = isDeepStrictEqual(formOf(markdown), capture.turns[index]) && !FURNITURE.test(markdown);
    const proof = !turn!.hasActions ? 'no bar' : turn!.answer!.isSure ? 'taken' : 'left to the copy button';
    return `${isExact ? 'exact' : 'with a card'}, ${proof}`;
  });
  expect(outcomes).toEqual(withoutSelectors[captures.indexOf(capture)]);
});

test.for([
  ['kimi-composer', 'kimi'],
  ['perplexity-citations', 'perplexity'],
  ['chatgpt-classic-formatting', 'chatgpt'],
  ['chatgpt-shell-streaming', 'chatgpt'],
])("the composer of %s is found without its site's selectors", async ([file, name], { page, saved }) => {
  const site = providerNamed(name!);
  const tab = await show(page, unknown(site.newChatUrl), saved(file!));

  const { instead } = (await tab.script<SelectorReport>('checkup()')).hooks.composer;

  const isKnown = (found: Element, known: string) => found.matches(known);
  expect(await page.locator(instead!).evaluate(isKnown, site.page.layouts.map((one) => one.composer).join())).toBe(
    true,
  );
});
