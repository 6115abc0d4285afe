import { expect } from 'vitest';
import { gate, MARKED, say, test } from '../support/fixtures.ts';

/** A page draws the single line break as a space, and the underscores as bold. */
const [FIRST_HALF, SECOND_HALF] = ['One line,\nand another in ', 'src/__init__.py'];

test.for(['claude', 'grok'])(
  '%s: when the recording is lost and the page lives on, the stored conversation gives the exact text',
  async (provider, { world, prompt }) => {
    const stall = gate();
    world.site.script(prompt, { steps: [say(FIRST_HALF), stall.pause, say(SECOND_HALF), MARKED] });
    const id = await world.ask(prompt, { provider });
    await expect.poll(async () => (await world.status(id)).state).toBe('awaiting');

    world.signal('daemon', 'SIGKILL');
    stall.open();

    expect(await world.settled(id)).toMatchObject({
      response: FIRST_HALF + SECOND_HALF,
      capture: 'stream',
      warnings: [],
    });
    expect(world.sends(prompt)).toHaveLength(1);
  },
);
