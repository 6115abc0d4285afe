import { z } from 'zod';
import { internal, defineCommand, defineLocalCommand, duration, text, toggle } from '../define.ts';
import { accountView, machineView, profileView, roundView } from '../rounds/views.ts';
import { runView } from '../workflows/views.ts';
import { presets } from '../traits.ts';
import { table } from '../text.ts';

const traits = presets({ topic: 'engine', step: 'engine', needsStore: false });
const local = presets({ topic: 'engine', step: 'caller' });

const nothing = z.strictObject({});
const tabId = z.int().positive();

export const dashboard = defineCommand({
  name: 'dashboard',
  summary: 'Open the live dashboard. With --json, only print its address.',
  example: 'surf dashboard',
  ...traits.reads,
  step: {
    refused: "It gives a person's browser a key to the engine. Open it beside the workflow, and see its Runs page.",
  },
  input: nothing,
  output: z.object({ url: z.string() }),
  text: ({ url }) => url,
});

export const service = defineLocalCommand({
  name: 'service',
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
});

export const profiles = defineCommand({
  name: 'profiles',
  summary: 'List the browser profiles of every machine on this Redis.',
  example: 'surf profiles',
  ...traits.reads,
  input: nothing,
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
});

export const drain = defineCommand({
  name: 'drain',
  summary: 'Take no more rounds on this machine until `surf up`, and wait for the running ones.',
  example: 'surf drain --timeout 1h && surf down',
  ...traits.idempotent,
  input: z.strictObject({
    timeout: duration('Stop waiting after this long; the machine goes on draining').optional(),
    detach: toggle('Return at once'),
  }),
  output: z.object({ machine: z.string(), running: z.int() }),
  text: ({ machine, running }) => `${machine} takes no more rounds, and has ${running} running. To go on: surf up`,
});

const tabView = z.object({
  tab_id: tabId,
  profile: z.string(),
  /** Only a tab of the machine that answered can be shown or viewed. */
  local: z.boolean(),
  /** Null for a tab that `login` opened. */
  round: roundView.nullable(),
  /** Parked, or open for signing in: `tab.view` and `tab.input` take it. */
  takes_input: z.boolean(),
  epoch: z.int(),
  /** The worker process that has the tab's job now. */
  holder_pid: z.int().nullable(),
  /** Jobs that wait on the tab's queue. */
  queued: z.int(),
});

export const overview = defineCommand({
  name: 'overview',
  summary: 'What is running, what is stuck, and how the last day went.',
  ...traits.reads,
  ...internal,
  input: nothing,
  output: z.object({
    /** Redis's clock, for countdowns. */
    now: z.iso.datetime(),
    counts: z.record(z.string(), z.int()),
    /** The newest 50. */
    needs_human: z.array(roundView),
    runs_needing_human: z.array(runView),
    providers: z.array(z.string()),
    accounts: z.array(accountView),
    tabs: z.array(tabView),
    profiles: z.array(profileView),
    machines: z.array(machineView),
    /** The last 24 hours, oldest first, by when each round ended. */
    hours: z.array(z.object({ from: z.iso.datetime(), captured: z.int(), failed: z.int(), cancelled: z.int() })),
    /** The latest 40 answers, oldest first: from acceptance to capture. */
    durations: z.array(z.object({ id: z.string(), ended_at: z.iso.datetime(), ms: z.number() })),
    /** Stored rounds that have this code now. */
    codes: z.record(z.string(), z.int()),
  }),
});

export const showTab = defineCommand({
  name: 'tab.show',
  summary: "Bring a round's tab to the front of its browser.",
  example: 'surf tab.show ID',
  positionals: ['id'],
  ...traits.idempotent,
  topic: 'tabs',
  prefersJson: true,
  input: z.strictObject({ id: text('ID', "The round's id, or the tab's") }),
  output: z.object({ tab_id: tabId }),
  text: ({ tab_id }) => `Tab ${tab_id} is in front.`,
});

export const viewTab = defineCommand({
  name: 'tab.view',
  summary: 'Stream pictures of a parked or sign-in tab, until its round goes on or it closes.',
  ...traits.reads,
  ...internal,
  input: z.strictObject({ tab_id: tabId }),
  output: z.object({}),
  /** `width` and `height` are in the page's CSS pixels, as `tab.input` takes them. */
  update: z.object({ jpeg_base64: z.string(), width: z.number(), height: z.number(), url: z.string() }),
});

/** As in CDP: Alt 1, Ctrl 2, Meta 4, Shift 8. */
const modifiers = z.int().min(0).max(15).default(0);
const point = { x: z.number(), y: z.number(), modifiers };

const gesture = z.discriminatedUnion('type', [
  z.object({
    type: z.enum(['mousedown', 'mouseup', 'mousemove']),
    ...point,
    button: z.enum(['none', 'left', 'middle', 'right']).default('none'),
    clicks: z.int().min(0).max(3).default(0),
  }),
  z.object({ type: z.literal('wheel'), ...point, dx: z.number(), dy: z.number() }),
  z.object({
    type: z.enum(['keydown', 'keyup']),
    key: z.string().max(40),
    code: z.string().max(40),
    key_code: z.int(),
    modifiers,
  }),
  z.object({ type: z.literal('text'), text: z.string().max(10_000) }),
]);
export type Gesture = z.output<typeof gesture>;

export const tabInput = defineCommand({
  name: 'tab.input',
  summary: "Pass a person's mouse and keys, in order, to a tab that is being viewed.",
  ...traits.once,
  ...internal,
  input: z.strictObject({ tab_id: tabId, events: z.array(gesture).max(500) }),
  output: z.object({}),
});
