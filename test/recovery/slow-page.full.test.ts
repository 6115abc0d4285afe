import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';

test(
  'a round on a page whose every look takes over 10 s still ends, unsent',
  { timeout: 300_000 },
  async ({ ownWorld, prompt }) => {
    const world = await ownWorld({ conditions: { redesigned: true }, env: { SURF_PAGE_TIMEOUT_SECONDS: '30' } });
    const id = await world.ask(prompt);
    const findTab = async () => (await world.person.tabs()).find(({ url }) => url.startsWith('https://chatgpt.com'));
    const busy = 'setInterval(() => { for (const end = Date.now() + 11_000; Date.now() < end; ); })';

    await expect
      .poll(async () => world.person.evaluate((await findTab())!, `location.host !== '' && !!${busy}`))
      .toBe(true);

    expect(await world.ended(id)).toMatchObject({ state: 'failed', sent: 'no' });
    expect(world.sends(prompt)).toEqual([]);
  },
);
