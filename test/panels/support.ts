import { expect } from 'vitest';
import type { PanelView } from '../../src/contract/panels/views.ts';
import { gate, MARKED, say } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';

export const THREE = 'chatgpt,claude,gemini';

export const standing = (world: World, id: string): Promise<PanelView> => world.call('status', { id });
export const ended = (world: World, id: string): Promise<PanelView> =>
  world.call('result', { id, wait: true, patient: true });

export const statesIn = (world: World, id: string) =>
  expect.poll(async () => (await standing(world, id)).members.map(({ state }) => state));

/** The sites that were sent this prompt, once for each send. */
export const askedOf = (world: World, prompt: string) =>
  world
    .sends(prompt)
    .map(({ site }) => site)
    .toSorted();

/** What a judge was sent about this prompt. */
export const briefsOn = (world: World, prompt: string) =>
  world.site.ledger.filter(({ text }) => text.startsWith('Several assistants') && text.includes(`\n${prompt}\n`));

/** One site stops half way through its answer, until the returned function is called. */
export function stall(world: World, prompt: string, site: string) {
  const { open, pause } = gate();
  world.site.script(prompt, { steps: [say('Slow'), pause, say(' and sure.'), MARKED] }, site);
  return open;
}
