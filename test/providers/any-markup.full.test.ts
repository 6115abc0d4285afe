import { expect } from 'vitest';
import { nonceOf, withSentinel } from '../../machines/round/sentinel.ts';
import { toMarkdown } from '../../src/browser/markdown.ts';
import { defineProvider } from '../../src/providers/define.ts';
import { CAPTURES, SENTINEL, test } from '../support/pages.ts';
import { missingFrom, visibleWords } from './visible-words.ts';
import { ARTICLES, everySite, openApart, pagesIn, readPage, wholeLook } from './whole-look.ts';

const pages = [CAPTURES, ARTICLES].flatMap((folder) => pagesIn(folder).map((name) => ({ folder, name })));

test('there are saved pages to look at', ({ saved }) => {
  saved('claude-composer');
  expect(new Set(pages.map(({ folder }) => folder)).size).toBe(2);
});

test.for(pages)('no site throws at $name, as it is or as a turn', async ({ folder, name }, { page }) => {
  const tab = await openApart(page, readPage(folder, name));

  for (const site of everySite) expect((await wholeLook(tab, site)).look.turn, site.name).toBeNull();
  await tab.makeTurn();
  for (const site of everySite) expect((await wholeLook(tab, site)).look.turn, site.name).not.toBeNull();
});

const bodyIsAnswer = defineProvider({
  name: 'article',
  title: 'Article',
  newChatUrl: 'https://any.test/',
  page: { layouts: [{ name: 'only', userText: '#ours', answer: 'body' }] },
});

test.for(pagesIn(ARTICLES))('every word that %s shows is in its Markdown', async (name, { page }) => {
  const tab = await openApart(page, readPage(ARTICLES, name));
  await tab.evaluate(`{
    const ours = Object.assign(document.createElement('p'), { id: 'ours' });
    ours.append(${JSON.stringify(withSentinel('Hello', SENTINEL))});
    document.body.before(ours);
  }`);
  await tab.script('brief', { page: bodyIsAnswer.page, nonce: nonceOf(SENTINEL) });

  const markdown = toMarkdown(await tab.script('answerHtml'));

  const words = await visibleWords(page.locator('body'));
  expect(words).not.toEqual([]);
  expect(missingFrom(markdown, words)).toEqual([]);
});
