import { join } from 'node:path';
import { expect } from 'vitest';
import { testWith } from '../support/fixtures.ts';
import { follow, warmUp } from '../tabs/warm.ts';

const otherExtension = join(import.meta.dirname, '../support/password-manager');
const test = testWith({ warm: true, link: 'extension', otherExtension });

test("a kept page whose check is cut short by another extension's frame is loaded again", async ({ world, prompt }) => {
  const { first, kept } = await warmUp(world, prompt);
  const { conversationId } = world.site.ledger.at(-1)!;
  await world.site.receive({ id: crypto.randomUUID(), text: 'From my phone.', conversationId }, () => false);
  const showMenuAtCheck = `{
    const original = fetch;
    fetch = (url, ...rest) =>
      String(url).endsWith('/conversation/${conversationId}')
        ? new Promise(() => dispatchEvent(new Event('show-menu')))
        : original(url, ...rest);
  }`;
  await world.person.evaluate(kept, `${showMenuAtCheck}; true`);

  const { id } = await follow(world, first, prompt);

  expect((await world.timeline(id)).filter(({ event }) => event === 'leased').length).toBeGreaterThan(1);
  expect(world.sends(prompt)).toMatchObject([{ conversationId, isFork: false }]);
});
