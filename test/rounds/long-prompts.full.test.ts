import { expect } from 'vitest';
import { gate, test } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';

const longAfter = (prompt: string, lines = 9000): string =>
  `${prompt}\n\n${Array.from({ length: lines }, (_, at) => (at % 9 ? `  const value${at} = compute(${at});` : '')).join('\n')}.`;

const COMPOSER = 'document.querySelector("[data-sim=editor]")';

/** A long round that has typed its prompt, and waits for the send turn that another holds until `release`. */
async function typedAhead(world: World, prompt: string) {
  const turn = gate();
  world.site.script(`First ${prompt}`, { beforeAccepting: turn.opened });
  const first = await world.ask(`First ${prompt}`);
  await expect.poll(async () => (await world.status(first)).sent).toBe('unknown');
  const id = await world.ask(longAfter(prompt));
  const find = async () => (await world.person.busyTabs()).find(({ url }) => url === 'https://chatgpt.com/');
  const hasTyped = async () => world.person.evaluate((await find())!, `${COMPOSER}.textContent.endsWith('>>>')`);
  await expect.poll(hasTyped).toBe(true);
  return { id, tab: (await find())!, release: turn.open };
}

test.for(['chatgpt', 'claude', 'gemini', 'perplexity', 'deepseek'])(
  '%s takes a long prompt exactly',
  async (provider, { world, prompt }) => {
    const text = longAfter(prompt, 7500);

    expect(await world.ended(await world.ask(text, { provider }))).toMatchObject({ state: 'captured' });
    expect(world.sends(text)).toHaveLength(1);
  },
);

test('a short prompt is sent while a long one is typed, and takes none of it for a draft', async ({
  world,
  prompt,
}) => {
  const part = longAfter(prompt).slice(5000, 9000);
  const long = await world.ask(longAfter(prompt, 40_000));
  await expect.poll(async () => (await world.timeline(long)).map(({ event }) => event)).toContain('leased');
  world.site.set({ draft: part });

  expect(await world.ended(await world.ask(`Short ${prompt}`))).toMatchObject({ state: 'captured', warnings: [] });
  expect(await world.ended(long)).toMatchObject({ state: 'captured' });
  expect(world.site.ledger.slice(-2).map(({ text }) => text.split('\n', 1)[0])).toEqual([`Short ${prompt}`, prompt]);
});

test('a long prompt that a person sends while it waits for its turn is not sent again', async ({ world, prompt }) => {
  const { id, tab, release } = await typedAhead(world, prompt);
  await world.person.evaluate(tab, 'document.querySelector("[data-sim=primary]").click()');
  await expect.poll(() => world.person.evaluate(tab, 'document.body.textContent.includes("You said")')).toBe(true);
  release();

  expect(await world.ended(id)).toMatchObject({ state: 'captured', response: `You said: ${prompt}` });
  expect(world.sends(prompt)).toHaveLength(1);
});

test('a long prompt that is changed while it waits for its turn is typed again', async ({ world, prompt }) => {
  const { id, tab, release } = await typedAhead(world, prompt);
  await world.person.send(tab, 'Input.insertText', { text: 'Mine.' });
  release();

  expect(await world.ended(id)).toMatchObject({ state: 'captured' });
  expect(world.sends(longAfter(prompt)).map(({ text }) => text.slice(-3))).toEqual(['>>>']);
});
