import { z } from 'zod';
import { misuse } from '../../base/errors.ts';
import { ms, outputPath, text } from '../../contract/fields.ts';
import { commands } from '../../contract/index.ts';
import { MAX_WATCH_MS } from '../../contract/page/inspect-limits.ts';
import { withTarget } from '../../contract/tabs/fields.ts';
import { STOPS_ENGINE } from '../../contract/define.ts';
import { defineCompatCommand, delegate, report, traitsOf, type CompatCommand } from '../compat-command.ts';

const { filter, body, ws } = commands.network.input.shape;
const { port, headless } = commands.cdp.input.shape;

export const inspectCommands: CompatCommand[] = [
  defineCompatCommand({
    name: 'net',
    summary: "Watch a tab's requests for a while: `network --duration`.",
    example: 'surf net --tab github --dur 2000 --filter /api',
    ...traitsOf(commands.network),
    input: withTarget({
      dur: ms('How long to watch').max(MAX_WATCH_MS).default(4000),
      filter,
      body,
      ws,
      har: outputPath('Also write the requests to this HAR file').optional(),
    }),
    run: ({ dur, ...input }) => delegate('network', { ...input, duration: dur }),
  }),
  defineCompatCommand({
    name: 'emulate',
    summary: 'Give a page a size, as `emulate.viewport` does, or make it believe that it has the focus.',
    example: 'surf emulate 390 844 mobile',
    ...traitsOf(commands['emulate.viewport']),
    positionals: ['width', 'height', 'mode'],
    input: withTarget({
      width: text('PX', 'The width, or focus'),
      height: text('PX', 'The height').optional(),
      mode: z.literal('mobile').describe('mobile').optional(),
    }),
    async run({ width, height, mode, ...target }, host) {
      if (height !== undefined) return delegate('emulate.viewport', { ...target, width, height, mobile: !!mode });
      if (width !== 'focus') throw misuse('emulate', 'Give a width and a height, or focus.');
      // Any command attaches to its tab, and an attached tab is kept awake.
      await host.client.call('zoom', target, { signal: host.signal });
      return report({ focus: true }, 'The page believes that it has the focus, until: surf release');
    },
  }),
  defineCompatCommand({
    name: 'extreload',
    summary: 'Update and reload the extension: `extension.reload`.',
    example: 'surf extreload',
    ...traitsOf(commands['extension.reload']),
    input: commands['extension.reload'].input,
    run: (input) => delegate('extension.reload', input),
  }),
  defineCompatCommand({
    name: 'start',
    summary: 'Start the engine or, with a flag, the managed browser: `up`, `cdp start`.',
    example: 'surf start --headless',
    ...traitsOf(commands.cdp),
    input: z.strictObject({ port, headless }),
    run: (input) =>
      input.headless || input.port !== undefined ? delegate('cdp', { action: 'start', ...input }) : delegate('up', {}),
  }),
  defineCompatCommand({
    name: 'stop',
    summary: 'Stop the engine and the managed browser: `down --browser`.',
    example: 'surf stop',
    ...traitsOf(commands.down),
    topic: 'setup',
    step: STOPS_ENGINE,
    input: z.strictObject({}),
    run: () => delegate('down', { browser: true }),
  }),
];
