import type { Page } from 'playwright-core';
import { queueCities, storeLongThread } from '../dashboard/scene.ts';
import { dashboardUrl, startOperator } from '../support/operator.ts';
import type { World } from '../support/world.ts';
import { benchWorld, bounded, eventually, inTurns, median, ms, ratio, type Figure } from './measure.ts';
import { storeCopies, untilSaved } from './scale.ts';

const ROUNDS = 5;
const [TURNS, ROWS] = [200, 10_000];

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

/** From the capture of a real follow-up to the frame that has its whole answer. */
async function turnDelay(page: Page, world: World, id: string) {
  await world.call('account', { action: 'pause' });
  const { last_id, turn_count } = await world.call('thread', { id, last: 1 });
  const next = await world.call('follow', { id: last_id, prompt: 'Name a prime.', again: true });
  const isWhole = countOf('.turn:last-of-type .badge.good');
  await open(page, world, `#/threads/${id}`, `${countOf('.turn')} + ${isWhole}`);
  await firstSighting(page, turn_count + 1);
  await world.call('account', { action: 'resume' });
  const { ended_at } = await world.ended(next.id);
  return [(await firstSighting(page, turn_count + 2)).at - Date.parse(ended_at!)];
}

/** From the end of a row's round, which is cancelled, to the frame that counts it. */
async function rowDelay(page: Page, world: World, id: string) {
  const { cancelled } = (await world.call('status', { id })).counts;
  await open(
    page,
    world,
    `#/batches/${id}`,
    `${countOf('tbody')} + Number(document.querySelector('.causes strong')?.textContent ?? 0)`,
  );
  await firstSighting(page, cancelled + 1);
  const { rows } = await world.call('batch.rows', { id, state: 'queued', limit: 1 });
  const { ended_at } = await world.call('cancel', { id: rows[0].id });
  return [(await firstSighting(page, cancelled + 2)).at - Date.parse(ended_at)];
}

export async function dashboard(): Promise<Figure[]> {
  await using empty = await benchWorld();
  await using full = await benchWorld();
  await storeCopies(full, (await full.ended(await full.ask('Name a prime.'))).id);
  await untilSaved(full);
  await using operator = await startOperator(empty);
  const page = await operator.newPage();

  /** Each pair is a route, and the last part of its view to be drawn. */
  async function firstView(view: string, whenEmpty: [string, string], whenFull: [string, string]): Promise<Figure> {
    const times = await inTurns(11, {
      empty: () => timeFirstView(page, empty, ...whenEmpty),
      full: () => timeFirstView(page, full, ...whenFull),
    });
    return ratio(`first view of ${view}`, times.full, times.empty, 'empty', 1.5);
  }

  async function stateChange(view: string, measure: () => Promise<number[]>): Promise<Figure> {
    const delays = [];
    for (let round = 0; round < ROUNDS; round++) delays.push(...(await measure()));
    return {
      ...bounded(`state change to ${view}, slowest of ${delays.length}`, Math.max(...delays), 'ms', 250),
      baseline: `${ms(median(delays))} (median)`,
    };
  }

  const figures = [
    await firstView('the overview, 100,000 stored', ['#/', '.counts'], ['#/', '.latest']),
    await firstView('the list, 100,000 stored', ['#/rounds', '.empty'], ['#/rounds', 'tbody']),
    await stateChange("a round's page", () => stepDelays(page, full)),
    await stateChange('the overview', () => countDelay(page, full)),
  ];

  const thread = (await storeLongThread(full, TURNS))[0]!;
  figures.push(
    await firstView('a thread of 200 turns', ['#/threads', '.empty'], [`#/threads/${thread}`, '.markdown']),
    await stateChange('a thread of 200 turns', () => turnDelay(page, full, thread)),
  );

  await full.call('account', { action: 'pause' });
  const cities = Array.from({ length: ROWS }, (_, number) => `City ${number}`);
  const batch = await queueCities(full, 'Describe %{City}.', cities);
  await untilSaved(full);
  return [
    ...figures,
    await firstView('a batch of 10,000', ['#/batches', '.empty'], [`#/batches/${batch}`, 'tbody']),
    await stateChange('a batch of 10,000', () => rowDelay(page, full, batch)),
  ];
}
