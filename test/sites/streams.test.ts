import { expect } from 'vitest';
import { say, test } from '../support/fixtures.ts';
import { chatSites, EXACT_ANSWER } from './streams.ts';

test("every chat site's own stream gives the answer byte for byte, and proves its end", async ({ world, prompt }) => {
  // Each site has an account of its own, so the rounds run side by side.
  const rounds = chatSites.map(async ({ name: provider }) => {
    const text = `${provider} ${prompt}`;
    // x.com marks no end, so there the sentinel has to prove it.
    const marksEnd = provider !== 'grok-x';
    world.site.script(text, marksEnd ? { steps: [say(EXACT_ANSWER)] } : { answer: EXACT_ANSWER });

    expect(await world.settled(await world.ask(text, { provider }))).toMatchObject({
      provider,
      response: EXACT_ANSWER,
      capture: 'stream',
      proof: marksEnd ? 'stream_end' : 'sentinel',
    });
    expect(world.sends(text)).toHaveLength(1);
  });

  await Promise.all(rounds);
});
