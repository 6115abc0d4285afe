import { z } from 'zod';
import { defineCommand, defineLocalCommand, internal, presets } from '../define.ts';
import { choice, noInput, text, toggle } from '../fields.ts';
import { fields, table } from '../text.ts';
import { timeText } from '../times.ts';
import { profileKind } from '../views/engine.ts';

const traits = presets({ topic: 'setup', step: 'engine', needsStore: false });
const local = presets({ topic: 'setup', step: 'caller' });

const profile = text('NAME', 'The browser profile, where there are several').optional();
const loadedBuild = z.object({ profile: z.string(), build: z.string() });

export const debuggingPort = z.coerce.number<number | string>().int().min(1).max(65_535);

/** The commands that look after a browser's link: the extension, or a managed browser. */
export const browserCommands = {
  'extension.build': defineLocalCommand({
    summary: "Write this version's extension to the folder that browsers load.",
    example: 'surf extension.build',
    ...local.idempotent,
    input: noInput,
    output: z.object({ folder: z.string(), build: z.string() }),
    text: ({ folder, build }) => `Wrote ${build} to ${folder}`,
  }),
  'extension.fresh': defineLocalCommand({
    summary: "Check that the extension's folder, and each connected browser, has this version's build.",
    example: 'surf extension.fresh --json',
    ...local.reads,
    input: noInput,
    output: z.object({
      fresh: z.boolean(),
      build: z.string(),
      unpacked: z.string().nullable(),
      loaded: z.array(loadedBuild),
    }),
    text: ({ build, unpacked, loaded }) =>
      fields({
        package: build,
        folder: unpacked,
        ...Object.fromEntries(loaded.map((one) => [one.profile, one.build])),
      }),
  }),
  'extension.reload': defineLocalCommand({
    summary: 'Update and reload the extension, and wait until it answers. Running rounds go on.',
    example: 'surf extension.reload',
    ...local.idempotent,
    input: z.strictObject({ profile }),
    output: loadedBuild,
    text: ({ profile, build }) => `The extension of ${profile} is back, as ${build}.`,
  }),
  reconnect: defineCommand({
    summary: "Let surf go on in your browser, after you closed Chrome's debugging bar or refused its dialog.",
    example: 'surf reconnect',
    ...traits.idempotent,
    input: noInput,
    output: z.object({ tabs: z.int(), allowed: z.boolean() }),
    text: ({ tabs, allowed }) =>
      allowed ? 'Chrome has let surf in.' : tabs > 0 ? `Tabs given back to surf: ${tabs}.` : 'Nothing was stopped.',
  }),
  swlogs: defineCommand({
    summary: "Print the latest log lines of the extension's service worker.",
    example: 'surf swlogs',
    ...traits.reads,
    input: z.strictObject({ profile }),
    output: z.object({ lines: z.array(z.object({ time: z.number(), level: z.string(), text: z.string() })) }),
    text: ({ lines }) =>
      table(lines.map(({ time, level, text }) => [timeText(new Date(time).toISOString()), level, text])),
  }),
  'review-links': defineCommand({
    summary: "Take in a change to this machine's profiles, and list the extensions that are connected.",
    ...traits.idempotent,
    ...internal,
    input: noInput,
    output: z.object({ loaded: z.array(loadedBuild) }),
  }),
  'restart-extension': defineCommand({
    summary: 'Reload the extension from its folder as that stands.',
    ...traits.idempotent,
    ...internal,
    input: z.strictObject({ profile }),
    output: loadedBuild,
  }),
  cdp: defineLocalCommand({
    summary: 'Start the managed browser with a debugging port, show it, or stop it.',
    example: 'surf cdp start 9223',
    positionals: ['action', 'port'],
    ...local.idempotent,
    input: z.strictObject({
      action: choice(['start', 'status', 'env', 'stop'], '`env` prints variables for a shell to eval'),
      port: debuggingPort.describe('Else CDP_PORT; else 9222 in the default home, if free; else any').optional(),
      headless: toggle('Start it with no window'),
    }),
    output: z.object({
      action: z.enum(['start', 'status', 'env', 'stop']),
      running: z.boolean(),
      /** Null while it is not running. The next two are also null while it has no port. */
      pid: z.int().nullable(),
      url: z.string().nullable(),
      ws_url: z.string().nullable(),
      user_data_dir: z.string(),
    }),
    text: ({ action, running, pid, url, ws_url, user_data_dir }) =>
      action === 'env'
        ? `export BROWSERLESS_DISCOVERY_URL='${url}/json/version'\nexport BROWSERLESS_WS='${ws_url}'`
        : fields({
            browser: running ? `running (${pid})${url ? '' : ', with no port'}` : 'not running',
            url,
            socket: ws_url,
            folder: user_data_dir,
          }),
  }),
  'open-port': defineCommand({
    summary: "Give this machine's first managed browser a debugging port.",
    ...traits.idempotent,
    ...internal,
    input: z.strictObject({ port: z.int().min(0).max(65_535), display: z.literal('headless').optional() }),
    output: z.object({}),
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
            z.object({ product: z.string(), leftovers: z.int(), way: z.string().optional() }),
            z.object({ message: z.string(), hint: z.string() }),
          ]),
        }),
      ),
      forgotten: z.array(z.string()),
    }),
  }),
};
