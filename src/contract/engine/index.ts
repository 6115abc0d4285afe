import { z } from 'zod';
import { internal, defineCommand, defineLocalCommand, inputFile, outputPath, text, toggle } from '../define.ts';
import { providerField as provider } from '../sites/providers.ts';
import { browserChoice } from '../setup/index.ts';
import { accountView, engineView } from '../rounds/views.ts';
import { presets, SERVES, STOPS_ENGINE } from '../traits.ts';
import { counts, noText, oneLine, table } from '../text.ts';
import { checksText, engineText, loginText } from './text.ts';
import { waitingText } from '../rounds/text.ts';

const traits = presets({ topic: 'engine', step: 'engine', needsStore: false });
const local = presets({ topic: 'engine', step: 'caller' });
const levels = ['', 'trace', 'debug', 'info', 'warn', 'error', 'fatal'];

const nothing = z.strictObject({});

const check = z.object({ name: z.string(), ok: z.boolean(), detail: z.string(), fix: z.string().optional() });
export type Check = z.infer<typeof check>;

export const up = defineCommand({
  name: 'up',
  summary: 'Start the engine. Any command that needs it does so too.',
  example: 'surf up',
  ...traits.idempotent,
  needsStore: true,
  input: z.strictObject({ keep_draining: z.boolean().optional().meta({ internal: true }) }),
  output: engineView,
  text: engineText,
});

export const down = defineLocalCommand({
  name: 'down',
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
});

const siteCheck = {
  provider: text('NAME', "Instead, try this site's hooks on its page, without sending").optional(),
  round: text('ID', "Try the site's hooks, with your site file, offline on this round's saved page").optional(),
  profile: text('NAME', 'With --provider or --round, the browser profile to use').optional(),
};
const savedPages = z.array(z.string()).describe('The redacted pages that were saved, for a bug report');

export const doctor = defineLocalCommand({
  name: 'doctor',
  summary: 'Check the home, Redis, the engine and each link to a browser, and name each fix.',
  example: 'surf doctor --fix',
  ...local.idempotent,
  input: z.strictObject({
    fix: toggle('Clear the tabs and profiles that we left behind'),
    browser: browserChoice.optional(),
    ...siteCheck,
  }),
  output: z.object({ ok: z.boolean(), checks: z.array(check), pages: savedPages.optional() }),
  text: ({ checks: all, pages = [] }) =>
    [
      checksText(all),
      ...pages.map((page) => `Saved for a bug report, redacted (read it before you share it): ${page}`),
    ].join('\n'),
});

export const checkSite = defineCommand({
  name: 'check-site',
  summary: "Try a site's hooks, on its page or on a round's saved one. Nothing is sent.",
  ...traits.reads,
  ...internal,
  input: z.strictObject(siteCheck).refine(({ provider, round }) => provider ?? round, 'expected --provider or --round'),
  output: z.object({ checks: z.array(check), pages: savedPages }),
});

export const login = defineCommand({
  name: 'login',
  summary: "Show a site in the engine's browser, for signing in.",
  example: 'surf login chatgpt',
  positionals: ['provider'],
  ...traits.idempotent,
  input: z.strictObject({ provider, profile: text('NAME', 'The profile to sign in; a new name adds one').optional() }),
  output: z.object({
    provider: z.string(),
    profile: z.string(),
    url: z.string(),
    tab_id: z.int(),
    /** False where the browser has no screen, so that the tab can be used only through the dashboard. */
    visible: z.boolean(),
  }),
  text: loginText,
});

export const account = defineCommand({
  name: 'account',
  summary: 'List the accounts, or pause or resume one.',
  example: 'surf account pause --provider chatgpt',
  positionals: ['action'],
  ...traits.idempotent,
  input: z.strictObject({
    action: z.enum(['list', 'pause', 'resume']).default('list').describe('list, pause or resume'),
    provider: provider.optional(),
    profile: text('NAME', 'Only this profile').optional(),
  }),
  output: z.object({ accounts: z.array(accountView) }),
  text: ({ accounts }) =>
    table([
      ['ACCOUNT', 'RUNNING', 'QUEUED', 'BUDGET', 'HOLD'],
      ...accounts.map(({ account, running, queued, budgets, hold }) => [
        account,
        String(running),
        String(queued),
        budgets.map(({ used, limit, period }) => `${used}/${limit} this ${period}`).join(', '),
        hold ? `[${hold.code}] ${waitingText(hold)}` : '',
      ]),
    ]),
});

const tally = z.object({
  queued: z.int(),
  delivered: z.int(),
  tabs_closed: z.int(),
  expired: z.int(),
  archived: z.int(),
});
/** The worker's part: the daemon sees to the files and the archive. */
export type Reaped = Pick<z.infer<typeof tally>, 'queued' | 'tabs_closed'>;

export const reap = defineCommand({
  name: 'reap',
  summary: 'Run the reaper once: queue orphans, deliver files, close idle tabs, archive, apply retention.',
  example: 'surf reap',
  ...traits.idempotent,
  needsStore: true,
  input: nothing,
  output: tally,
  text: counts,
});

export const backup = defineCommand({
  name: 'backup',
  summary: 'Write every stored round to a file.',
  example: 'surf backup rounds.jsonl',
  positionals: ['file'],
  ...traits.reads,
  needsStore: true,
  input: z.strictObject({ file: outputPath('Where to write it') }),
  output: z.object({ file: z.string(), rounds: z.int() }),
  text: ({ file, rounds }) => `${rounds} rounds written to ${file}`,
});

export const restore = defineCommand({
  name: 'restore',
  summary: "Add a backup's rounds to the store. None is sent without `surf resend`.",
  example: 'surf restore rounds.jsonl',
  positionals: ['file'],
  ...traits.idempotent,
  needsStore: true,
  input: z.strictObject({ file: inputFile('A file that `surf backup` wrote') }),
  output: z.object({ restored: z.int(), already_stored: z.int(), need_resend: z.int(), set_aside: z.int() }),
  text: counts,
});

export const config = defineLocalCommand({
  name: 'config',
  summary: 'Show each setting, its value and where that comes from.',
  example: 'surf config',
  ...local.reads,
  input: nothing,
  output: z.object({
    settings: z.array(z.object({ name: z.string(), value: z.string().nullable(), source: z.string() })),
  }),
  text: ({ settings }) => table(settings.map(({ name, value, source }) => [name, value ?? '-', source])),
});

export const logs = defineLocalCommand({
  name: 'logs',
  summary: "Print the engine's latest log lines.",
  example: 'surf logs --round ID',
  ...local.reads,
  ignoresSettings: true,
  input: z.strictObject({
    lines: z.coerce.number<number | string>().int().min(1).default(100).meta({ value: 'N', description: 'How many' }),
    round: text('ID', 'Only lines about this round').optional(),
  }),
  output: z.object({}),
  update: z.looseObject({ time: z.number(), level: z.number(), name: z.string(), msg: z.string() }),
  text: noText,
  updateText: ({ time, level, name, msg, round: id, err }) =>
    oneLine(
      [new Date(time).toISOString(), levels[level / 10], name, id, msg, (err as Error | undefined)?.message]
        .filter(Boolean)
        .join(' '),
    ),
});

export const sim = defineLocalCommand({
  name: 'sim',
  summary: 'Serve stand-ins for the sites, with a browser that sees only them, until interrupted.',
  example: 'surf sim --skin classic',
  ...local.once,
  topic: 'setup',
  step: SERVES,
  startsBrowser: true,
  input: z.strictObject({
    skin: z
      .enum(['shell', 'classic'])
      .default('shell')
      .meta({ value: 'NAME', description: 'The front end: shell or classic' }),
    headed: toggle("Show the browser's window"),
  }),
  output: z.object({}),
  update: z.union([z.object({ cdp_url: z.string() }), z.object({ received: z.string() })]),
  text: noText,
  updateText: (update) =>
    'received' in update
      ? `received: ${oneLine(update.received).slice(0, 100)}`
      : `The simulator is up. In another shell:\n\n  export SURF_HOME=$(mktemp -d) SURF_CDP_URL=${update.cdp_url}\n  surf ask "Hello"\n  surf down   # when you have finished\n`,
});

export const demo = defineLocalCommand({
  name: 'demo',
  summary: 'Run a few rounds against the simulator, in a throwaway home.',
  example: 'surf demo',
  ...local.once,
  topic: 'setup',
  step: SERVES,
  startsBrowser: true,
  input: nothing,
  output: z.object({ rounds: z.int(), sends: z.int() }),
  update: z.object({ say: z.string() }),
  text: noText,
  updateText: ({ say }) => say,
});
