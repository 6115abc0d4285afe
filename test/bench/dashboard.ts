import type { Page } from 'playwright-core';
import { dashboardUrl, startOperator } from '../support/operator.ts';
import type { World } from '../support/world.ts';
import { benchWorld, bounded, eventually, inTurns, median, ms, ratio, type Figure } from './measure.ts';
import { storeCopies, untilSaved } from './scale.ts';

const ROUNDS = 5;

/** In the page: `sightings` has what `expression` gave after each change, and the time of the frame that drew it. */
const watching = (expression: string) => `
  window.sightings = [];
  new MutationObserver(() => {
    const value = ${expression};
    requestAnimationFrame(() => sightings.push({ value, at: Date.now(), sinceOpening: performance.now() }));
  }).observe(document, { subtree: true, childList: true, characterData: true });`;

async function firstSighting(page: Page, atLeast: number): Promise<{ at: number; sinceOpening: number }> {
  const find = () => page.evaluate<any>(`sightings.find(({ value }) => value >= ${atLeast})`);
  await eventually(find);
  return find();
}

const countOf = (selector: string) => `document.querySelectorAll('${selector}').length`;

async function open(page: Page, world: World, route: string, expression: string) {
  await page.goto('about:blank');
  await using _ = await page.addInitScript(watching(expression));
  await page.goto((await dashboardUrl(world)) + route);
}

async function timeFirstView(page: Page, world: World, route: string, lastPart: string) {
  await open(page, world, route, countOf(lastPart));
  return (await firstSighting(page, 1)).sinceOpening;
}

/** From each commit of a real round, by its journal, to the frame that has it in the timeline. */
async function stepDelays(page: Page, world: World) {
  await world.call('account', { action: 'pause' });
  const id = await world.ask('Name a prime.', { again: true });
  await open(page, world, `#/rounds/${id}`, countOf('.timeline li'));
  await firstSighting(page, 1);
  await world.call('account', { action: 'resume' });
  await world.ended(id);
  const delays = [];
  for (const [position, { at }] of (await world.timeline(id)).entries())
    if (position > 0) delays.push((await firstSighting(page, position + 1)).at - Date.parse(at));
  return delays;
}

/** From a real round's capture to the frame that counts it. */
async function countDelay(page: Page, world: World) {
  const { captured } = (await world.call('status')).rounds;
  const shown = `Number(document.querySelector('.counts [href$=captured] strong')?.textContent.replaceAll(',', ''))`;
  await open(page, world, '#/', shown);
  await firstSighting(page, captured);
  const { ended_at } = await world.ended(await world.ask('Name a prime.', { again: true }));
  return [(await firstSighting(page, captured + 1)).at - Date.parse(ended_at!)];
}

export async function dashboard(): Promise<Figure[]> {
  await using empty = await benchWorld();
  await using full = await benchWorld();
  await storeCopies(full, (await full.ended(await full.ask('Name a prime.'))).id);
  await untilSaved(full);
  await using operator = await startOperator(empty);
  const page = await operator.newPage();

  const figures: Figure[] = [];
  for (const [view, route, whenEmpty, whenFull] of [
    ['overview', '#/', '.counts', '.latest'],
    ['list', '#/rounds', '.empty', 'tbody'],
  ] as const) {
    const times = await inTurns(11, {
      empty: () => timeFirstView(page, empty, route, whenEmpty),
      full: () => timeFirstView(page, full, route, whenFull),
    });
    figures.push(ratio(`first view of the ${view}, 100,000 stored`, times.full, times.empty, 'empty', 1.5));
  }
  for (const [view, measure] of Object.entries({ "a round's page": stepDelays, 'the overview': countDelay })) {
    const delays = [];
    for (let round = 0; round < ROUNDS; round++) delays.push(...(await measure(page, full)));
    figures.push({
      ...bounded(`state change to ${view}, slowest of ${delays.length}`, Math.max(...delays), 'ms', 250),
      baseline: `${ms(median(delays))} (median)`,
    });
  }
  return figures;
}
