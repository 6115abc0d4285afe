import { z } from 'zod';
import { defineCommand, defineLocalCommand, internal, presets, STOPS_ENGINE } from '../define.ts';
import { choice, ignored, noInput, outputPath, text, toggle } from '../fields.ts';
import { fields, table } from '../text.ts';
import { profileKind } from '../views/engine.ts';

const traits = presets({ topic: 'setup', step: 'engine', needsStore: false });
const local = presets({ topic: 'setup', step: 'caller' });

export const browserNames = ['chrome', 'chromium', 'brave', 'edge'] as const;
export type BrowserName = (typeof browserNames)[number];

export const browserChoice = choice(
  [...browserNames, 'all'],
  `${browserNames.join(', ')}, or all that have been used on this machine`,
  'NAME',
);

const profile = text('NAME', 'The browser profile, where there are several').optional();
const loadedBuild = z.object({ profile: z.string(), build: z.string() });

const installation = z.object({
  extension_id: z.string(),
  /** The folder to load as an unpacked extension. */
  folder: z.string(),
  manifests: z.array(z.string()),
  /** Whether rounds that went to a managed browser now go to the extension. */
  default_changed: z.boolean(),
  notes: z.array(z.string()),
});

const installText = ({ manifests, folder, default_changed, notes }: z.output<typeof installation>): string =>
  [
    ...manifests.map((file) => `Wrote ${file}`),
    ...(default_changed
      ? ['The default browser has changed: rounds now run in yours, not in a managed Chrome. To undo: surf uninstall']
      : []),
    ...notes,
    '',
    'Once, in each browser profile that surf may use:',
    '  1. Open chrome://extensions and turn on Developer mode.',
    `  2. Choose Load unpacked, and ${folder}`,
    'Then check with: surf doctor',
  ].join('\n');

const install = defineLocalCommand({
  summary: 'Set up the extension, so that rounds run in your own browser.',
  example: 'surf install --browser chrome',
  positionals: ['extension_id'],
  ...local.idempotent,
  input: z.strictObject({
    extension_id: z
      .string()
      .regex(/^[a-p]{32}$/, 'expected 32 letters from a to p')
      .describe("Another id to let in; not needed, since the extension's own is fixed")
      .optional(),
    browser: browserChoice.optional(),
    user_data_dir: outputPath('For a browser that is started with this flag', 'DIR').optional(),
    target: ignored(z.enum(['linux']).meta({ value: 'linux' }).optional(), 'it is the default'),
  }),
  output: installation,
  text: installText,
});

export const debuggingPort = z.coerce.number<number | string>().int().min(1).max(65_535);

/** The commands that connect a browser: the user's own through the extension, or a managed one. */
export const browserCommands = {
  install,
  setup: { ...install, summary: 'The same as install.', example: 'surf setup' },
  uninstall: defineLocalCommand({
    summary: 'Undo install. Stored rounds stay.',
    example: 'surf uninstall',
    ...local.idempotent,
    step: STOPS_ENGINE,
    input: noInput,
    output: z.object({ removed: z.array(z.string()), default_changed: z.boolean() }),
    text: ({ removed, default_changed }) =>
      [
        ...removed.map((path) => `Removed ${path}`),
        removed.length > 0 ? 'Now remove surf in chrome://extensions.' : 'The extension was not set up.',
        ...(default_changed ? ['The default browser has changed: new rounds run in a managed Chrome.'] : []),
      ].join('\n'),
  }),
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
  swlogs: defineCommand({
    summary: "Print the latest log lines of the extension's service worker.",
    example: 'surf swlogs',
    ...traits.reads,
    input: z.strictObject({ profile }),
    output: z.object({ lines: z.array(z.object({ time: z.number(), level: z.string(), text: z.string() })) }),
    text: ({ lines }) => table(lines.map(({ time, level, text }) => [new Date(time).toISOString(), level, text])),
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
    summary: 'Start, show or stop the managed browser and its debugging port.',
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
