import { z } from 'zod';
import { defineCommand, defineLocalCommand, internal } from '../define.ts';
import { toggle } from '../fields.ts';
import { fields } from '../text.ts';
import { presets } from '../traits.ts';
import { profileKind } from '../views/engine.ts';

const traits = presets({ topic: 'setup', step: 'engine', needsStore: false });
const local = presets({ topic: 'setup', step: 'caller' });

export const debuggingPort = z.coerce.number<number | string>().int().min(1).max(65_535);

export const browserCommands = {
  cdp: defineLocalCommand({
    summary: 'Start, show or stop the managed browser and its debugging port.',
    example: 'surf cdp start 9223',
    positionals: ['action', 'port'],
    ...local.idempotent,
    input: z.strictObject({
      action: z
        .enum(['start', 'status', 'env', 'stop'])
        .meta({ value: 'start|status|env|stop', description: '`env` prints variables for a shell to eval' }),
      port: debuggingPort.describe('Else CDP_PORT; else 9222 in the default home, if free; else any').optional(),
      headless: toggle('Start it with no window'),
    }),
    output: z.object({
      action: z.enum(['start', 'status', 'env', 'stop']),
      running: z.boolean(),
      /** Null, like the next two, while it is not running. */
      pid: z.int().nullable(),
      url: z.string().nullable(),
      ws_url: z.string().nullable(),
      user_data_dir: z.string(),
    }),
    text: ({ action, running, pid, url, ws_url, user_data_dir }) =>
      action === 'env'
        ? `export BROWSERLESS_DISCOVERY_URL='${url}/json/version'\nexport BROWSERLESS_WS='${ws_url}'`
        : fields({ browser: running ? `running (${pid})` : 'not running', url, socket: ws_url, folder: user_data_dir }),
  }),
  'reach-browser': defineCommand({
    summary: 'Make a round trip over each link, and look for leftovers.',
    ...traits.idempotent,
    ...internal,
    input: z.strictObject({ fix: toggle('Clear the leftovers') }),
    output: z.object({
      links: z.array(
        z.object({
          /** Null for an extension that has never connected. */
          profile: z.string().nullable(),
          kind: profileKind,
          outcome: z.union([
            z.object({ product: z.string(), leftovers: z.int() }),
            z.object({ message: z.string(), hint: z.string() }),
          ]),
        }),
      ),
      forgotten: z.array(z.string()),
    }),
  }),
};
