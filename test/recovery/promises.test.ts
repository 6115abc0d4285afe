import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { stalledRound } from '../support/stories.ts';

// One pass over each promise, on one engine. The `.ci` files beside this one try every crash window and fault.

test('a worker that dies just after the click does not send again', async ({ world, prompt }) => {
  const hasDied = world.sabotage('after:mouse');

  const round = await world.settled(await world.ask(prompt));

  expect([hasDied(), round.response, world.sends(prompt).length]).toEqual([true, `You said: ${prompt}`, 1]);
});

test.for(['worker', 'daemon', 'redis'] as const)(
  'an answer outlasts the death of the %s',
  async (role, { world, prompt }) => {
    const { id, goOn, whole } = await stalledRound(world, prompt);

    world.signal(role, 'SIGKILL');
    goOn();

    expect(await world.settled(id)).toMatchObject(whole);
    expect(world.sends(prompt)).toHaveLength(1);
  },
);

test('an answer outlasts its tab', async ({ world, prompt }) => {
  const { id, goOn, whole } = await stalledRound(world, prompt);

  await world.person.close(await world.person.siteTab());
  goOn();

  expect(await world.settled(id)).toMatchObject(whole);
  expect(world.sends(prompt)).toHaveLength(1);
});

test('a rate limit is waited out', async ({ world, prompt }) => {
  world.site.script(prompt, { rejections: [{ status: 429, detail: 'Too many requests' }] });

  const { id, state } = await world.settled(await world.ask(prompt));

  expect([state, world.sends(prompt).length]).toEqual(['captured', 1]);
  expect((await world.timeline(id)).map(({ step }) => step)).toContain('coolingDown');
});

test('a human check is left to the person, and the round goes on after it', async ({ world, prompt }) => {
  world.site.set({ access: 'challenge' });
  const { id, error, sent } = await world.settled(await world.ask(prompt));
  expect([error?.code, sent]).toEqual(['human_check', 'no']);

  await world.person.evaluate(await world.person.siteTab(), 'document.forms[0].submit()');

  expect([(await world.ended(id)).state, world.sends(prompt).length]).toEqual(['captured', 1]);
});
