import type { Check } from '../contract/engine/index.ts';
import type { CommandName, OutputOf, UpdateOf } from '../contract/index.ts';
import type { PanelView } from '../contract/panels/index.ts';
import type { TabView } from '../contract/tabs/site-tabs.ts';
import type { EngineView, RoundView } from '../contract/rounds/views.ts';
import { inert, oneLine, table } from './terminal.ts';

const LISTED_CHARS = 40;

type Fields = Record<string, string | number | null | undefined | false>;

export const fields = (values: Fields): string =>
  table(Object.entries(values).flatMap(([name, value]) => (value || value === 0 ? [[name, String(value)]] : [])));

const counts = (values: Record<string, number>): string =>
  Object.entries(values)
    .map(([name, count]) => `${count} ${name.replaceAll('_', ' ')}`)
    .join(', ');

export const waitingText = ({ message, until }: NonNullable<RoundView['waiting']>): string =>
  until ? `${message} Until ${until}.` : message;

function outcome({ error, waiting, ...view }: RoundView | PanelView): Fields {
  return {
    output: view.output,
    created: view.created_at,
    ended: view.ended_at,
    waiting: !error && waiting && waitingText(waiting),
    warnings: view.warnings.join(' '),
    error: error && `[${error.code}] ${error.message}`,
    next: error?.hint,
  };
}

function round(view: RoundView): string {
  const { state, step } = view;
  return fields({
    id: view.id,
    state: state === step || state === 'needs_human' ? state : `${state} (${step})`,
    provider: view.provider,
    label: view.label,
    sent: view.sent,
    proof:
      view.proof &&
      `${view.proof}, captured from the ${{ dom: 'page', stored: 'stored conversation' }[view.capture as string] ?? view.capture}`,
    model: view.model.observed,
    answer: view.chars > 0 && `${view.chars} characters${view.ended_at && !view.proof ? ', partial' : ''}`,
    conversation: view.conversation_url,
    'rolled over from': view.rollover?.from,
    modes: view.modes.join(', '),
    artifacts: view.artifacts.map(({ name, bytes }) => `${name} (${bytes} bytes)`).join(', '),
    'continued in': view.continued_in,
    follows: view.parent_id,
    panel: view.panel_id,
    ...outcome(view),
  });
}

function roundList(rounds: RoundView[]): string {
  if (rounds.length === 0) return 'No rounds.';
  const hasPanels = rounds.some(({ panel_id }) => panel_id);
  const rows = rounds.map((one) => [
    one.id,
    one.state,
    one.provider,
    one.created_at.slice(0, 19).replace('T', ' '),
    one.label ?? '',
    ...(hasPanels ? [one.panel_id ?? ''] : []),
    one.error?.code ?? one.waiting?.code ?? '',
    one.title.length > LISTED_CHARS ? `${one.title.slice(0, LISTED_CHARS - 1).toWellFormed()}…` : one.title,
  ]);
  return table([
    ['ID', 'STATE', 'PROVIDER', 'CREATED (UTC)', 'LABEL', ...(hasPanels ? ['PANEL'] : []), 'NOTE', 'PROMPT'],
    ...rows,
  ]);
}

function panel(view: PanelView): string {
  const { state, step, members, judge } = view;
  const head = fields({
    id: view.id,
    state: state === step ? state : `${state} (${step})`,
    label: view.label,
    answers: `${view.answered} of ${members.length}, ${view.quorum} needed`,
    judge: judge?.provider,
    ...outcome(view),
  });
  const rounds = judge?.round ? [...members, judge.round] : members;
  return `${head}\n\n${roundList(rounds.map((one) => ({ ...one, panel_id: undefined })))}`;
}

function engine(view: EngineView): string {
  const { redis, browser } = view;
  return fields({
    engine: `${view.version}, ${view.healthy ? 'taking jobs' : 'NOT taking jobs (see: surf doctor)'}`,
    home: view.home,
    supervisor: view.supervisor.pid,
    daemon: view.daemon.pid,
    workers: view.workers.map(({ pid }) => pid).join(', '),
    redis: `${redis.pid ?? 'external'}${redis.connected ? '' : ', not answering'}`,
    browser: `${browser.kind}${browser.pid ? ` (${browser.pid})` : ''}, ${browser.connected ? 'connected' : 'not connected'}`,
    rounds: counts(Object.fromEntries(Object.entries(view.rounds).filter(([, count]) => count > 0))) || 'none',
    ...Object.fromEntries(view.owed_files.map(({ id, reason }, at) => [`owed ${at + 1}`, `${id}: ${oneLine(reason)}`])),
  });
}

function change(update: UpdateOf<'watch'>): string {
  const { at, id, event } = update;
  const { step, detail } = 'step' in update ? update : { step: update.state, detail: null };
  return `${at}  ${id}  ${event} → ${step}${detail ? ` (${detail})` : ''}`;
}

const checks = (all: Check[]): string =>
  table(
    all.flatMap(({ ok, name, detail, fix }) => [[ok ? 'ok' : 'FAIL', name, detail], ...(fix ? [['', '', fix]] : [])]),
  );

export function summary({ total, states, codes, index }: Extract<OutputOf<'rounds'>, { total: number }>): string {
  return fields({
    rounds: total,
    states: counts(states),
    codes: Object.entries(codes)
      .map(([code, count]) => `${count} ${code}`)
      .join(', '),
    index,
  });
}

const offerState = ({ selected, available }: { selected: boolean; available: boolean }): string =>
  selected ? 'selected' : available ? '' : 'greyed out';

const tabLine = ({ id, title, url }: TabView): string => [String(id), title, url].map(oneLine).join('\t');

const decided = (output: OutputOf<'cancel'>): string =>
  'id' in output
    ? round(output)
    : `${roundList(output.rounds)}${(output.runs ?? []).map(({ id, state, name }) => `\nRun ${id} (${oneLine(name)}): ${state}`).join('')}${output.dry_run ? '\nA dry run: nothing was changed.' : ''}`;

const installed = ({ manifests, folder, default_changed, notes }: OutputOf<'install'>): string =>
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

/** Each command's output for a person. `--json` prints the output itself. */
export const outputText: { [Name in CommandName]?: (output: OutputOf<Name>) => string } = {
  status: (output) => ('id' in output ? round(output) : engine(output)),
  up: engine,
  rounds: (output) =>
    'total' in output
      ? summary(output)
      : `${roundList(output.rounds)}${output.next ? `\nThere are more: add --before ${output.next}` : ''}`,
  show: (shown) =>
    [
      round(shown.round),
      fields({ sentinel: shown.sentinel, receipt: shown.folder, files: Object.keys(shown.files).join(', ') }),
      shown.timeline.map(change).join('\n'),
      inert(shown.prompt),
    ].join('\n\n'),
  cancel: decided,
  retry: decided,
  recover: decided,
  resend: round,
  delete: ({ deleted, kept, dry_run }) =>
    [
      ...deleted,
      ...kept.map(({ id, reason }) => `Kept ${id}: ${reason}.`),
      dry_run ? `A dry run: ${deleted.length} would be deleted.` : `${deleted.length} deleted.`,
    ].join('\n'),
  'panel.status': panel,
  'panel.cancel': panel,
  verify: (output) => checks(output.checks),
  doctor: ({ checks: all, pages = [] }) =>
    [
      checks(all),
      ...pages.map((page) => `Saved for a bug report, redacted (read it before you share it): ${page}`),
    ].join('\n'),
  login: ({ url, profile, visible }) =>
    `${url} is open in the profile ${profile}${visible ? '. Sign in there' : ', which has no screen. Sign in through the dashboard'}; parked rounds then go on by themselves.`,
  profiles: ({ profiles }) =>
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
  drain: ({ machine, running }) => `${machine} takes no more rounds, and has ${running} running. To go on: surf up`,
  'tab.list': (tabs) => tabs.map(tabLine).join('\n'),
  providers: ({ providers, files }) =>
    [
      table([
        ['PROVIDER', 'ADDRESS', 'CAN ALSO DO'],
        ...providers.map(({ name, url, abilities }) => [name, url, abilities.join(' ')]),
      ]),
      ...files.map(({ name, file, flaw }) =>
        flaw ? `${name} cannot be used. ${file}: ${flaw}.` : `${name} uses ${file}`,
      ),
    ].join('\n'),
  models: ({ models, efforts }) =>
    table([
      ['FLAG', 'VALUE', 'STATE'],
      ...models.map((model) => ['--model', model.name, offerState(model)]),
      ...efforts.map((effort) => ['--effort', effort.name, offerState(effort)]),
    ]),
  'tab.check': tabLine,
  'focus.state': ({ focusedWindowId, activeTabs }) =>
    table([
      ['WINDOW', 'TAB', 'TITLE', 'URL'],
      ...activeTabs.map(({ windowId, id, title, url }) => [
        `${windowId}${windowId === focusedWindowId ? ' (in front)' : ''}`,
        String(id),
        title,
        url,
      ]),
    ]),
  bind: ({ projects }) =>
    projects.length === 0
      ? 'No projects yet. Add one: surf bind NAME --create-tab'
      : table([
          ['PROJECT', 'TAB', 'STATUS', 'URL'],
          ...projects.map(({ name, tab_id, status, url }) => [name, String(tab_id ?? ''), status, url ?? '']),
        ]),
  'tab.show': ({ tab_id }) => `Tab ${tab_id} is in front.`,
  dashboard: ({ url }) => url,
  service: ({ action, file, next }) =>
    [
      `${action === 'install' ? 'Wrote' : 'Removed'} ${file}.`,
      ...(next.length > 0 ? ['Now run:', ...next.map((line) => `  ${line}`)] : []),
    ].join('\n'),
  account: ({ accounts }) =>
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
  down: ({ stopped }) => (stopped.length > 0 ? `Stopped: ${stopped.join(', ')}.` : 'The engine was not running.'),
  config: ({ settings }) => table(settings.map(({ name, value, source }) => [name, value ?? '-', source])),
  install: installed,
  setup: installed,
  uninstall: ({ removed, default_changed }) =>
    [
      ...removed.map((path) => `Removed ${path}`),
      removed.length > 0 ? 'Now remove surf in chrome://extensions.' : 'The extension was not set up.',
      ...(default_changed ? ['The default browser has changed: new rounds run in a managed Chrome.'] : []),
    ].join('\n'),
  'extension.build': ({ folder, build }) => `Wrote ${build} to ${folder}`,
  'extension.fresh': ({ build, unpacked, loaded }) =>
    fields({ package: build, folder: unpacked, ...Object.fromEntries(loaded.map((one) => [one.profile, one.build])) }),
  'extension.reload': ({ profile, build }) => `The extension of ${profile} is back, as ${build}.`,
  swlogs: ({ lines }) => table(lines.map(({ time, level, text }) => [new Date(time).toISOString(), level, text])),
  cdp: ({ action, running, pid, url, ws_url, user_data_dir }) =>
    action === 'env'
      ? `export BROWSERLESS_DISCOVERY_URL='${url}/json/version'\nexport BROWSERLESS_WS='${ws_url}'`
      : fields({ browser: running ? `running (${pid})` : 'not running', url, socket: ws_url, folder: user_data_dir }),
  completion: ({ script }) => script,
  skills: (output) =>
    'text' in output
      ? output.text
      : output.status === 'kept'
        ? `${output.folder} is there already, and was kept. To replace it, add --force.`
        : `Installed ${output.folder}`,
  reap: counts,
  backup: ({ file, rounds }) => `${rounds} rounds written to ${file}`,
  restore: counts,
};

const levels = ['', 'trace', 'debug', 'info', 'warn', 'error', 'fatal'];

/** For commands that print as they go. With `--json` these print JSON Lines. */
export const updateText: { [Name in CommandName]?: (update: UpdateOf<Name>) => string } = {
  watch: change,
  'panel.watch': change,
  logs: ({ time, level, name, msg, round: id, err }) =>
    oneLine(
      [new Date(time).toISOString(), levels[level / 10], name, id, msg, (err as Error | undefined)?.message]
        .filter(Boolean)
        .join(' '),
    ),
  demo: ({ say }) => say,
  sim: (update) =>
    'received' in update
      ? `received: ${oneLine(update.received).slice(0, 100)}`
      : `The simulator is up. In another shell:\n\n  export SURF_HOME=$(mktemp -d) SURF_CDP_URL=${update.cdp_url}\n  surf ask "Hello"\n  surf down   # when you have finished\n`,
};
