import { expect } from 'vitest';
import { CAPTURES, test } from '../support/pages.ts';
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
