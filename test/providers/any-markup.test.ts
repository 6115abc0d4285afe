import { expect } from 'vitest';
import { withSentinel } from '../../machines/round/sentinel.ts';
import { NOTHING } from '../../src/browser/injected/chat/types.ts';
import { defineProvider } from '../../src/providers/define.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { CAPTURES, SENTINEL, test } from '../support/pages.ts';
import { ARTICLES, everySite, openApart, readPage, wholeLook } from './whole-look.ts';

const escaped = (text: string): string => text.replaceAll('<', '&lt;');
const [ASKED, CLOSING] = [escaped(withSentinel('Hello', SENTINEL)), escaped(SENTINEL)];
const unknown = everySite.at(-1)!;

/** A site each of whose selectors, but for the composer's and the user's messages', is `selector`. */
function siteWith(selector: string, userText: string) {
  const { page } = defineProvider({
    name: 'odd',
    title: 'Odd',
    newChatUrl: 'https://any.test/',
    page: {
      layouts: [{ name: 'only', userText, composer: 'textarea' }],
      private: selector,
      signs: (['page', 'turn'] as const).map((scope) => ({ code: 'signed_out', scope, selector, text: 'Log in' })),
    },
  });
  return { page: JSON.parse(JSON.stringify(page).replaceAll(NOTHING, selector)) as typeof page };
}

test('a look at a saved page never throws', async ({ page, saved }) => {
  const composer = await openApart(page, saved('claude-composer'));
  const { look } = await wholeLook(composer, providerNamed('claude'));
  expect(look).toMatchObject({ hasComposer: true, notice: null, pickerLabel: 'Sonnet 4.6 Adaptive' });

  for (const html of [readPage(CAPTURES, 'grok-two-turns.html'), readPage(ARTICLES, '359fee228518.html.gz')]) {
    const tab = await openApart(page, html);
    await tab.makeTurn();
    for (const site of everySite) expect((await wholeLook(tab, site)).look.turn).not.toBeNull();
  }
});

test('selectors may match SVG, MathML and elements of no known kind', async ({ page }) => {
  const tab = await openApart(
    page,
    `<p id="ours">${ASKED}</p><svg><a href="#x"><text y="20">Log in</text></a></svg><math><mi>${CLOSING}</mi></math>`,
  );
  await tab.evaluate(`document.body.appendChild(document.createElementNS('urn:other', 'other')).append('Text')`);

  for (const selector of ['svg', 'svg a', 'text', 'math', 'mi', 'other'])
    expect((await wholeLook(tab, siteWith(selector, '#ours'))).look.turn, selector).not.toBeNull();
});

test.for([
  ['no body', '<p>Text</p>', 'text/html', 'document.body.remove()'],
  ['no element at all', '<p>Text</p>', 'text/html', 'document.documentElement.remove()'],
  ['frames', '<frameset><frame></frameset>', 'text/html', ''],
  ['a drawing', `<svg xmlns="http://www.w3.org/2000/svg"><text>${ASKED}</text></svg>`, 'image/svg+xml', ''],
  ['plain text', 'Service unavailable', 'text/plain', ''],
] as const)('a page with %s has nothing to see', async ([, body, type, change], { page }) => {
  const tab = await openApart(page, body, type);
  await tab.evaluate(change);

  for (const site of [providerNamed('chatgpt'), unknown])
    expect((await wholeLook(tab, site)).look).toMatchObject({ hasComposer: false, turn: null });
});

test("a form whose fields are named after the DOM's members is read like any other", async ({ page }) => {
  const members = await page.evaluate<string[]>(
    `{ const names = []; for (const name in document.createElement('form')) names.push(name); names }`,
  );
  const read = async (names: string[]) => {
    const fields = names.map((name) => `<input type="hidden" name="${name}">`).join('');
    const tab = await openApart(
      page,
      `<form>${fields}<div id="ours">${ASKED}</div></form>
       <div id="answer"><p>It is so.</p><form>${fields}<p>In a form.</p></form><p>${CLOSING}</p></div>
       <form>${fields}<textarea></textarea><button type="button" aria-label="Send">Send</button></form>`,
    );
    const known = defineProvider({
      name: 'known',
      title: 'Known',
      newChatUrl: 'https://any.test/',
      page: { layouts: [{ name: 'only', userText: '#ours', answer: '#answer' }] },
    });
    await wholeLook(tab, siteWith('form', '#ours'));
    const seen = [await wholeLook(tab, known), await wholeLook(tab, unknown)];
    return seen.map(({ look, ...rest }) => ({ ...rest, turn: look.turn, hasComposer: look.hasComposer }));
  };

  const [plain, shadowed] = [await read(['harmless']), await read(members)];

  expect(shadowed).toEqual(plain);
  expect(plain[0]).toMatchObject({ hasComposer: true, markdown: expect.stringContaining('In a form.') });
  expect(JSON.stringify(plain)).not.toContain('$surf');
});
