import { expect } from 'vitest';
import { isFullRun, test } from '../support/fixtures.ts';
import { installOracle } from '../support/oracle.ts';
import { NEEDS_NODE_24 } from '../support/peers.ts';

test(
  'the simulator is not shaped to us: the unmodified oracle completes a round on its Classic skin',
  { timeout: 400_000 },
  async ({ ownWorld, prompt, skip }) => {
    skip(!isFullRun, 'it installs a second Node and 250 packages, so only the full run has it');
    const oracle = installOracle() ?? skip(NEEDS_NODE_24);
    const world = await ownWorld({ cold: true, pristine: true, conditions: { skin: 'classic' } });
    world.site.script('', { answer: 'An answer with **Markdown** in it, for the other client.' });

    const { code, output } = await oracle(world, `${prompt} A prompt from the other client.`);

    expect(output).toContain('An answer with **Markdown** in it, for the other client.');
    expect(code).toBe(0);
    expect(world.site.ledger).toMatchObject([{ text: expect.stringContaining('A prompt from the other client.') }]);
  },
);
