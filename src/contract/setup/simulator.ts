import { z } from 'zod';
import { defineLocalCommand, presets, SERVES } from '../define.ts';
import { choice, noInput, toggle } from '../fields.ts';
import { noText, oneLine } from '../text.ts';

const simulating = { ...presets({ topic: 'setup', step: SERVES }).once, startsBrowser: true };

export const simulatorCommands = {
  demo: defineLocalCommand({
    summary: 'Run a few rounds against the simulator, in a throwaway home.',
    example: 'surf demo',
    ...simulating,
    input: noInput,
    output: z.object({ rounds: z.int(), sends: z.int() }),
    update: z.object({ say: z.string() }),
    text: noText,
    updateText: ({ say }) => say,
  }),
  sim: defineLocalCommand({
    summary: 'Serve stand-ins for the sites, with a browser that sees only them, until interrupted.',
    example: 'surf sim --skin classic',
    ...simulating,
    input: z.strictObject({
      skin: choice(['shell', 'classic'], 'The front end: shell or classic', 'NAME').default('shell'),
      headed: toggle("Show the browser's window"),
    }),
    output: z.object({}),
    update: z.union([z.object({ cdp_url: z.string() }), z.object({ received: z.string() })]),
    text: noText,
    updateText: (update) =>
      'received' in update
        ? `received: ${oneLine(update.received).slice(0, 100)}`
        : `The simulator is up. In another shell:\n\n  export SURF_HOME=$(mktemp -d) SURF_CDP_URL=${update.cdp_url}\n  surf ask "Hello"\n  surf down   # when you have finished\n`,
  }),
};
