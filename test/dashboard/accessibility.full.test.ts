import axe from 'axe-core';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { startOperator } from '../support/operator.ts';
import { startStudio } from './scene.ts';
import { applyLook, looks, tour, type Look } from './tour.ts';

/** The serious and critical findings of axe on the page as it stands, and whether it is wider than its window. */
async function findingsOn(page: Page): Promise<string[]> {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(`axe.run({ resultTypes: ['violations'] })`);
  const overflows = await page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, any }) => `${id} at ${html.slice(0, 120)} ${any[0]?.message ?? ''}`))
    .concat(overflows ? 'the page scrolls sideways' : []);
}

test('axe finds nothing serious on any view or dialog, in either theme or a narrow window', async () => {
  await using world = await startStudio();
  await using operator = await startOperator(world);
  const page = await operator.newPage({ reducedMotion: 'reduce' });
  const findings: string[] = [];

  await tour(world, page, async (name) => {
    for (const look of Object.keys(looks) as Look[]) {
      await applyLook(page, look);
      findings.push(...(await findingsOn(page)).map((finding) => `${name}, ${look}: ${finding}`));
    }
  });

  expect(findings).toEqual([]);
}, 400_000);
