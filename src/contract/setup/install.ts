import { z } from 'zod';
import { defineLocalCommand, presets, STOPS_ENGINE } from '../define.ts';
import { choice, duration, noInput, outputPath, text, toggle } from '../fields.ts';
import { siteName } from '../sites/fields.ts';
import { browserNames } from './browser-names.ts';

const local = presets({ topic: 'setup', step: 'caller' });

export const browserChoice = choice(
  [...browserNames, 'all'],
  `${browserNames.join(', ')}, or all that have been used on this machine`,
  'NAME',
);

const installInput = z.strictObject({
  extension_id: z
    .string()
    .regex(/^[a-p]{32}$/, 'expected 32 letters from a to p')
    .describe("Another id to let in; not needed, since the extension's own is fixed")
    .optional(),
  browser: browserChoice.optional(),
  user_data_dir: outputPath('For a browser that is started with this flag', 'DIR').optional(),
  target: choice(['auto', 'linux', 'windows'], "In WSL2, whose browsers: Windows's, Linux's or both").default('auto'),
});

const installation = z.object({
  extension_id: z.string(),
  /** The folder to load as an unpacked extension, as the browser's system spells it. */
  folder: z.string(),
  manifests: z.array(z.string()),
  /** Whether rounds that went to a managed browser now go to the extension. */
  default_changed: z.boolean(),
  notes: z.array(z.string()),
});
type Installation = z.output<typeof installation>;

/** A file dialog hides the folder, since its path has a part that starts with a dot. */
const howToTypeAPath = (): string => (process.platform === 'darwin' ? 'Cmd-Shift-G' : 'Ctrl-L');

export const installText = ({ manifests, folder, default_changed, notes }: Installation): string =>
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
    `     In the file dialog, press ${howToTypeAPath()} to paste that path.`,
  ].join('\n');

const installedText = (output: Installation): string => `${installText(output)}\nThen check with: surf doctor`;

/** The commands that set the extension up in the user's own browser, and remove it. */
export const installCommands = {
  setup: defineLocalCommand({
    summary: 'Connect your own browser, step by step, and try it with one short prompt. It asks only on a terminal.',
    example: 'surf setup --browser chrome',
    positionals: ['extension_id'],
    // With --provider, a second run would ask again.
    ...local.once,
    input: installInput.extend({
      wait: toggle('Wait for the extension to connect, and try the browser'),
      provider: siteName('Do that, and then send this site one short prompt').optional(),
      timeout: duration('How long to wait for the extension, and then for the answer').default('10m'),
    }),
    output: installation.extend({
      /** The profile that connected, if that was waited for. */
      profile: z.string().nullable(),
      round: z.object({ id: z.string(), provider: z.string(), response: z.string() }).nullable(),
    }),
    update: z.object({ say: z.string() }),
    updateText: ({ say }) => say,
    text: ({ profile, round, ...output }) => {
      if (!profile) return installedText(output);
      if (!round) return 'surf is ready. Try: surf ask "Your question"';
      return `${round.response}\n\nsurf is ready. Try: surf ask "Your question" --provider ${round.provider}`;
    },
  }),
  install: defineLocalCommand({
    summary: 'Set up the extension, so that rounds run in your own browser.',
    example: 'surf install --browser chrome',
    positionals: ['extension_id'],
    ...local.idempotent,
    input: installInput.extend({
      listen: text('HOST:PORT', 'Also take remote clients at this address from now on; `off` ends that').optional(),
      socket_mode: text(
        'MODE',
        "660 shares the engine's socket with --socket-group; without it, sharing ends",
      ).optional(),
      socket_group: text('GROUP', 'The Unix group whose members can then do all that you can').optional(),
    }),
    output: installation,
    text: installedText,
  }),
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
};
