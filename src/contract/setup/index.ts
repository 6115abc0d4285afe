import { z } from 'zod';
import { defineCommand, defineLocalCommand, path, text, toggle } from '../define.ts';
import { profileKind } from '../rounds/views.ts';

export const browserNames = ['chrome', 'chromium', 'brave', 'edge'] as const;
export type BrowserName = (typeof browserNames)[number];

const nothing = z.strictObject({});
const profile = text('NAME', 'The browser profile, where there are several').optional();

export const browserChoice = z
  .enum([...browserNames, 'all'])
  .meta({ value: 'NAME', description: `${browserNames.join(', ')}, or all that have been used on this machine` });

export const install = defineLocalCommand({
  name: 'install',
  summary: 'Set up the extension, so that rounds run in your own browser.',
  example: 'surf install --browser chrome',
  positionals: ['extension_id'],
  input: z.strictObject({
    extension_id: z
      .string()
      .regex(/^[a-p]{32}$/, 'expected 32 letters from a to p')
      .describe("Another id to let in; not needed, since the extension's own is fixed")
      .optional(),
    browser: browserChoice.optional(),
    user_data_dir: path('For a browser that is started with this flag', 'DIR').optional(),
    target: z.enum(['linux']).meta({ value: 'linux', description: 'Changes nothing: it is the default' }).optional(),
  }),
  output: z.object({
    extension_id: z.string(),
    /** The folder to load as an unpacked extension. */
    folder: z.string(),
    manifests: z.array(z.string()),
    /** Whether rounds that went to a managed browser now go to the extension. */
    default_changed: z.boolean(),
    notes: z.array(z.string()),
  }),
});

export const setup = defineCommand({
  ...install,
  name: 'setup',
  summary: 'The same as install.',
  example: 'surf setup',
});

export const uninstall = defineLocalCommand({
  name: 'uninstall',
  summary: 'Undo install. Stored rounds stay.',
  example: 'surf uninstall',
  input: nothing,
  output: z.object({ removed: z.array(z.string()), default_changed: z.boolean() }),
});

export const buildExtension = defineLocalCommand({
  name: 'extension.build',
  summary: "Write this version's extension to the folder that browsers load.",
  example: 'surf extension.build',
  input: nothing,
  output: z.object({ folder: z.string(), build: z.string() }),
});

const loadedBuild = z.object({ profile: z.string(), build: z.string() });

export const isExtensionFresh = defineLocalCommand({
  name: 'extension.fresh',
  summary: "Check that the extension's folder, and each connected browser, has this version's build.",
  example: 'surf extension.fresh --json',
  input: nothing,
  output: z.object({
    fresh: z.boolean(),
    build: z.string(),
    unpacked: z.string().nullable(),
    loaded: z.array(loadedBuild),
  }),
});

export const reloadExtension = defineLocalCommand({
  name: 'extension.reload',
  summary: 'Update and reload the extension, and wait until it answers. Running rounds go on.',
  example: 'surf extension.reload',
  input: z.strictObject({ profile }),
  output: loadedBuild,
});

export const swlogs = defineCommand({
  name: 'swlogs',
  summary: "Print the latest log lines of the extension's service worker.",
  example: 'surf swlogs',
  input: z.strictObject({ profile }),
  output: z.object({ lines: z.array(z.object({ time: z.number(), level: z.string(), text: z.string() })) }),
});

export const debuggingPort = z.coerce.number<number | string>().int().min(1).max(65_535);

export const cdp = defineLocalCommand({
  name: 'cdp',
  summary: 'Start, show or stop the managed browser and its debugging port.',
  example: 'surf cdp start 9223',
  positionals: ['action', 'port'],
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
});

export const reachBrowser = defineCommand({
  name: 'reach-browser',
  summary: 'Make a round trip over each link, and look for leftovers.',
  example: null,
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
});

export const reviewLinks = defineCommand({
  name: 'review-links',
  summary: "Take in a change to this machine's profiles, and list the extensions that are connected.",
  example: null,
  input: nothing,
  output: z.object({ loaded: z.array(loadedBuild) }),
});

export const restartExtension = defineCommand({
  ...reloadExtension,
  name: 'restart-extension',
  summary: 'Reload the extension from its folder as that stands.',
  example: null,
});
