import { z } from 'zod';
import { defineCommand, defineLocalCommand } from '../define.ts';
import { toggle } from '../fields.ts';
import { presets, STOPS_ENGINE } from '../traits.ts';
import { engineText, engineView } from '../views/engine.ts';

const traits = presets({ topic: 'engine', step: 'engine', needsStore: true });
const local = presets({ topic: 'engine', step: 'caller' });

export const lifecycleCommands = {
  up: defineCommand({
    summary: 'Start the engine. Any command that needs it does so too.',
    example: 'surf up',
    ...traits.idempotent,
    input: z.strictObject({ keep_draining: z.boolean().optional().meta({ internal: true }) }),
    output: engineView,
    text: engineText,
  }),
  down: defineLocalCommand({
    summary: 'Stop the engine. Unfinished rounds go on at the next start.',
    example: 'surf down --browser',
    ...local.idempotent,
    step: STOPS_ENGINE,
    ignoresSettings: true,
    input: z.strictObject({
      browser: toggle('Close the managed browser too'),
      forget_store: toggle('Let the next start use another Redis than this home has been using'),
    }),
    output: z.object({ stopped: z.array(z.string()) }),
    text: ({ stopped }) => (stopped.length > 0 ? `Stopped: ${stopped.join(', ')}.` : 'The engine was not running.'),
  }),
  service: defineLocalCommand({
    summary: 'Have the engine start with your session: a systemd user unit or a launchd agent.',
    example: 'surf service install',
    positionals: ['action'],
    ...local.idempotent,
    input: z.strictObject({ action: z.enum(['install', 'uninstall']).describe('install or uninstall') }),
    /** `next` lists the commands that are left for the person to run. */
    output: z.object({ action: z.string(), file: z.string(), next: z.array(z.string()) }),
    text: ({ action, file, next }) =>
      [
        `${action === 'install' ? 'Wrote' : 'Removed'} ${file}.`,
        ...(next.length > 0 ? ['Now run:', ...next.map((line) => `  ${line}`)] : []),
      ].join('\n'),
  }),
};
