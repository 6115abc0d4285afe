import { expect, test } from 'vitest';
import { fetchPage } from '../../src/web/fetch/index.ts';
import { enrich } from '../../src/web/search/enrich.ts';
import { planFor } from '../../src/web/search/plan.ts';
import { startCitedPages } from './cited-pages.ts';

test.for([
  ['Next.js 15 app router migration', 'Migrate to the App Router of Next.js 15.', 'supported'],
  ['Next.js 15 app router migration', 'The App Router is new in Next.js 15.', 'weak'],
  ['Next.js 15 app router migration', 'Migrate to the App Router of Next.js 150.', 'pending'],
  ['"app router" migration', 'Migration of an app to a new router.', 'pending'],
  ['what is the price of the ferry', 'What is the name of the town?', 'pending'],
  ['what is the', 'What is the name of the town?', 'pending'],
  ['open source licence', 'The shop is open, and has a licence.', 'pending'],
  ['서울시의 청년 지원금은', '서울시가 청년지원금을 지급합니다.', 'supported'],
  ['서울시의 청년 지원금은', '부산시가 청년지원금을 지급합니다.', 'pending'],
  ['東京の補助金の申請', '東京で補助金を申請できます。', 'supported'],
  ['如何申请北京的补贴', '北京市民可以在网上申请补贴。', 'supported'],
  ['цена билета в Москве', 'Цены на билеты: Москва дорожает.', 'supported'],
])('%s, in a page that says %s, is %s', async ([query, text, expected], { onTestFinished }) => {
  const pages = await startCitedPages();
  onTestFinished(() => pages.close());
  const url = pages.serve('/page', text!, 200, 'text/plain; charset=utf-8');
  const row = { rank: 1, url, title: query!, snippet: query!, date: null };
  const page = await fetchPage(url, { allow_private: true, browser: 'never' });

  const { summary } = enrich(planFor(query!), [{ row, page }], { browser: 'never', maxResults: 1 });

  expect(summary.ready ? (summary.weak ? 'weak' : 'supported') : 'pending').toBe(expected);
});
