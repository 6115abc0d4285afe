import { z } from 'zod';
import { defineCommand, defineLocalCommand, presets, STOPS_ENGINE } from '../define.ts';
import { choice, duration, inputFile, jobId, noInput, outputPath, positiveNumber, toggle } from '../fields.ts';
import { scopes } from '../protocol.ts';
import { browserChoice } from '../setup/install.ts';
import { savedPages, savedReport, siteCheck } from '../sites/fields.ts';
import { counts, noText, oneLine, table } from '../text.ts';
import { timeText } from '../times.ts';
import { checksText, checkView } from '../views/checks.ts';
import { engineText, engineView, machineView, profileView } from '../views/engine.ts';

const traits = presets({ topic: 'engine', step: 'engine', needsStore: false });
const local = presets({ topic: 'engine', step: 'caller' });

const reapReport = z.object({
  queued: z.int(),
  delivered: z.int(),
  tabs_closed: z.int(),
  expired: z.int(),
  archived: z.int(),
});
/** The counts of the worker's part of `reap`. The daemon does the rest: the files and the archive. */
export type ReapCounts = Pick<z.infer<typeof reapReport>, 'queued' | 'tabs_closed'>;

const levels = ['', 'trace', 'debug', 'info', 'warn', 'error', 'fatal'];

/** The commands with which a person starts, checks and looks after the engine. */
export const operateCommands = {
  up: defineCommand({
    summary: 'Start the engine. Any command that needs it does so too.',
    example: 'surf up',
    ...traits.idempotent,
    needsStore: true,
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
    output: z.object({ action: z.string(), file: z.string(), next: z.array(z.string()), notes: z.array(z.string()) }),
    text: ({ action, file, next, notes }) =>
      [
        `${action === 'install' ? 'Wrote' : 'Removed'} ${file}.`,
        ...(next.length > 0 ? ['Now run:', ...next.map((line) => `  ${line}`)] : []),
        ...notes,
      ].join('\n'),
  }),
  doctor: defineLocalCommand({
    summary: 'Check the home, Redis, the engine and each link to a browser, and name each fix.',
    example: 'surf doctor --fix',
    // With --send, a second run would ask again.
    ...local.once,
    input: z.strictObject({
      fix: toggle('Clear the tabs and profiles that we left behind'),
      browser: browserChoice.optional(),
      ...siteCheck,
      send: toggle('With --provider, ask one short prompt, and save a scrubbed report of the page and its traffic'),
      replay: inputFile("Instead, run today's readers on such a report, offline").optional(),
    }),
    output: z.object({
      ok: z.boolean(),
      checks: z.array(checkView),
      pages: savedPages.optional(),
      report: savedReport.optional(),
    }),
    text: ({ checks: all, pages = [], report }) =>
      [
        checksText(all),
        ...pages
          .concat(report ?? [])
          .map((page) => `Saved for a bug report, redacted (read it before you share it): ${page}`),
      ].join('\n'),
  }),
  dashboard: defineCommand({
    summary: 'Open the live dashboard. With --json, only print its address.',
    example: 'surf dashboard',
    ...traits.reads,
    step: {
      refused: "It gives a person's browser a key to the engine. Open it beside the workflow, and see its Runs page.",
    },
    input: z.strictObject({ scope: choice(scopes, "What the address's token allows; by default, full").optional() }),
    output: z.object({ url: z.string() }),
    text: ({ url }) => url,
  }),
  logs: defineLocalCommand({
    summary: "Print the engine's latest log lines.",
    example: 'surf logs --round ID',
    ...local.reads,
    ignoresSettings: true,
    input: z.strictObject({
      lines: positiveNumber('N', 'How many').default(100),
      round: jobId('round', 'Only lines about this round').optional(),
    }),
    output: z.object({}),
    update: z.looseObject({ time: z.number(), level: z.number(), name: z.string(), msg: z.string() }),
    text: noText,
    updateText: ({ time, level, name, msg, round: id, err }) =>
      oneLine(
        [timeText(new Date(time).toISOString()), levels[level / 10], name, id, msg, (err as Error | undefined)?.message]
          .filter(Boolean)
          .join(' '),
      ),
  }),
  reap: defineCommand({
    summary: 'Run the reaper once: queue orphans, deliver files, close idle tabs, archive, apply retention.',
    example: 'surf reap',
    ...traits.idempotent,
    needsStore: true,
    input: noInput,
    output: reapReport,
    text: counts,
  }),
  profiles: defineCommand({
    summary: 'List the browser profiles of every machine on this Redis.',
    example: 'surf profiles',
    ...traits.reads,
    reaches: 'rounds',
    input: noInput,
    output: z.object({ profiles: z.array(profileView), machines: z.array(machineView) }),
    text: ({ profiles }) =>
      profiles.length === 0
        ? 'No profiles yet. Add one: surf login chatgpt'
        : table([
            ['PROFILE', 'MACHINE', 'BROWSER', 'STATE'],
            ...profiles.map(({ name, machine, local, kind, trouble }) => [
              name,
              `${machine}${local ? ' (here)' : ''}`,
              kind,
              trouble ? `[${trouble.code}] ${trouble.message}` : 'ready',
            ]),
          ]),
  }),
  drain: defineCommand({
    summary: 'Take no more rounds on this machine until `surf up`, and wait for the running ones.',
    example: 'surf drain --timeout 1h && surf down',
    ...traits.idempotent,
    input: z.strictObject({
      timeout: duration('Stop waiting after this long; the machine goes on draining').optional(),
      detach: toggle('Return at once'),
    }),
    output: z.object({ machine: z.string(), running: z.int() }),
    text: ({ machine, running }) => `${machine} takes no more rounds, and has ${running} running. To go on: surf up`,
  }),
  backup: defineCommand({
    summary: 'Write every stored round to a file.',
    example: 'surf backup rounds.jsonl',
    positionals: ['file'],
    ...traits.reads,
    needsStore: true,
    input: z.strictObject({ file: outputPath('Where to write it') }),
    output: z.object({ file: z.string(), rounds: z.int() }),
    text: ({ file, rounds }) => `${rounds} rounds written to ${file}`,
  }),
  restore: defineCommand({
    summary: "Add a backup's rounds to the store. None is sent without `surf resend`.",
    example: 'surf restore rounds.jsonl',
    positionals: ['file'],
    ...traits.idempotent,
    needsStore: true,
    input: z.strictObject({ file: inputFile('A file that `surf backup` wrote') }),
    output: z.object({ restored: z.int(), already_stored: z.int(), need_resend: z.int(), set_aside: z.int() }),
    text: counts,
  }),
};
