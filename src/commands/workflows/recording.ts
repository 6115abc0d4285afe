import { failureOf, misuse, SurfError } from '../../base/errors.ts';
import { flagOf } from '../../base/shell-quote.ts';
import type { OutputOf, ParsedInputOf } from '../../contract/index.ts';
import { PLAYBOOK_NAME } from '../../contract/workflows/authoring.ts';
import type { RecordView } from '../../contract/workflows/recording-views.ts';
import { activityLog } from '../../engine/activity.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { findTarget } from '../../engine/tabs/resolve.ts';
import {
  allRecordings,
  changeRecordings,
  namesTab,
  sessionOf,
  unfinishedRecordings,
} from '../../engine/workflows/recordings.ts';
import { parseSince } from '../../contract/times.ts';
import { draftOfRecording, warningsIn } from '../../playbooks/draft.ts';
import { Recording } from '../../playbooks/recording.ts';
import { rankRequests } from '../../playbooks/requests.ts';
import { keepRecording, orderCapture } from './keep-recording.ts';

type Input = ParsedInputOf<'playbook.record'>;
type Output = OutputOf<'playbook.record'>;

/** A recording that has been forgotten must not watch a person for ever. */
const LONGEST_MS = 4 * 3_600_000;
const ONLY_WITH = {
  start: ['op', 'network', 'watch', 'include_input_values'],
  stop: ['draft', 'read', 'request_id'],
} as const;

const deadline = (): string => new Date(Date.now() + LONGEST_MS).toISOString();
const refusal = (message: string, hint: string): SurfError => new SurfError('wrong_state', message, { hint });

function viewOf({ info, events, requests }: Recording): RecordView {
  const { target_id: _targetId, choices: _choices, ...shown } = info;
  return {
    ...shown,
    steps: events.filter(({ type }) => type === 'step').length,
    requests: rankRequests(requests, events).map(({ id, method, url, score }) => ({ id, method, url, score })),
    warnings: warningsIn(events),
  };
}

const shown = (recording: Recording): Output => ({ status: recording.info.status, record: viewOf(recording) });

/** The unfinished recording that a caller means: that of the tab that it names, or else its session's. */
async function currentRecording(input: Input, call: Call): Promise<Recording | undefined> {
  const all = unfinishedRecordings(call.paths);
  const own = all.filter(({ session }) => session === (sessionOf(call, input) ?? null));
  if (!namesTab(input) && own.length > 1)
    throw new SurfError('ambiguous_tab', `${own.length} tabs are being recorded.`, {
      hint: `Name one with --tab-id: ${own.map(({ tab_id }) => tab_id).join(', ')}.`,
    });
  const tabId = namesTab(input) ? (input.tab_id ?? (await findTarget(call, input)).id) : undefined;
  const info = tabId === undefined ? own[0] : all.find(({ tab_id }) => tab_id === tabId);
  return info && new Recording(call.paths, info.id);
}

async function beginCapture(recording: Recording, call: Call, undo: () => void): Promise<Output> {
  await orderCapture(call, recording, { action: 'capture' }).catch((error: unknown) => {
    changeRecordings(undo);
    throw error;
  });
  keepRecording(call, recording);
  return shown(recording);
}

/** Ends capture, which the tab's closing may have done already, and changes the recording's status. */
async function endCapture(recording: Recording, call: Call, change: Parameters<Recording['update']>[0]) {
  const wasRunning = recording.info.status === 'recording';
  changeRecordings(() => recording.update(change));
  if (!wasRunning) return;
  const why = await orderCapture(call, recording, { action: 'end' }).then(
    () => 'the engine restarted',
    (error: unknown) => failureOf(error).message.replace(/\.$/, ''),
  );
  recording.noteIfCutOff(why);
}

async function start(input: Input, call: Call): Promise<Output> {
  const { name: site = '', op, watch, network, include_input_values } = input;
  if (!PLAYBOOK_NAME.test(site) || !op)
    throw misuse('pb record', 'Name the playbook, in letters, digits, _, . and -, and give --op.');
  // It goes through the middleware first, since a recording must not see a tab that the caller may not read.
  const { tab_id, tab, session, window_id, profile } = input;
  const target = await findTarget(call, input);
  await call.run('dialog.info', { tab_id, tab, session, window_id, profile });
  const other = unfinishedRecordings(call.paths).find(({ target_id }) => target_id === target.targetId);
  if (other)
    throw refusal(`Tab ${target.id} has the recording ${other.id}.`, `End it: surf pb record stop ${other.id}`);
  const recording = changeRecordings(() =>
    Recording.create(call.paths, {
      ...({ site, op, watch, network, include_input_values, status: 'recording' } as const),
      session: sessionOf(call, input) ?? null,
      tab_id: target.id,
      target_id: target.targetId,
      profile: target.profile,
      started_at: new Date().toISOString(),
      pauses_at: deadline(),
      stopped_at: null,
      choices: {},
    }),
  );
  return beginCapture(recording, call, () => recording.remove());
}

async function stop(recording: Recording, { draft, read, request_id }: Input, call: Call): Promise<Output> {
  if (!recording.info.stopped_at)
    await endCapture(recording, call, { status: 'stopped', stopped_at: new Date().toISOString() });
  if (!draft && !read && !request_id) return shown(recording);
  try {
    const made = draftOfRecording(recording, { read, request_id });
    recording.update({ status: 'draft_created', choices: { read, request_id } });
    return { ...shown(recording), draft: made };
  } catch (error) {
    const { code, message, hint } = failureOf(error);
    throw new SurfError(code, `${message} It has been stopped, and is kept as ${recording.id}.`, {
      hint,
      cause: error,
    });
  }
}

const record: Handler<'playbook.record'> = async (input, call) => {
  const { action, name } = input;
  for (const [only, fields] of Object.entries(ONLY_WITH)) {
    const stray = action === only ? undefined : fields.find((field) => input[field]);
    if (stray) throw misuse('pb record', `${flagOf(stray)} goes with ${only}.`);
  }
  if (action === 'start') return start(input, call);
  if (action === 'list')
    return { records: allRecordings(call.paths).map(({ id }) => viewOf(new Recording(call.paths, id))) };
  if (action === 'mark' && !name) throw misuse('pb record', "Give the mark's text.");

  const recording = name && action !== 'mark' ? Recording.named(call.paths, name) : await currentRecording(input, call);
  if (action === 'status') return recording ? shown(recording) : { status: 'idle' };
  if (!recording)
    throw refusal('Nothing is being recorded.', 'Start with `surf pb record start`, or see: surf pb record list');
  if (action === 'stop') return stop(recording, input, call);
  if (action === 'discard') {
    if (allRecordings(call.paths).some(({ id }) => id === recording.id))
      await endCapture(recording, call, { status: 'stopped' });
    changeRecordings(() => recording.remove());
    return { status: 'discarded', discarded: recording.id };
  }

  const { status, stopped_at } = recording.info;
  if (stopped_at)
    throw refusal(`${recording.id} has been stopped.`, `Save it: surf pb save --from-record ${recording.id}`);
  if (action === 'mark') {
    // Only the worker knows the tab's secrets, which a mark may repeat.
    const { label } = await orderCapture(call, recording, { action, label: name });
    recording.add({ type: 'mark', label: label! });
  }
  if (action === 'pause') await endCapture(recording, call, { status: 'paused' });
  if (action !== 'resume' || status === 'recording') return shown(recording);
  changeRecordings(() => recording.update({ status: 'recording', pauses_at: deadline() }));
  return beginCapture(recording, call, () => recording.update({ status: 'paused' }));
};

const suggest: Handler<'playbook.suggest'> = async ({ since }) => {
  const from = parseSince(String(since), Date.now());
  const counts = new Map<string, number>();
  for (const { line, time, failed } of activityLog.items) {
    const command = line.split(' ')[0]!;
    if (!failed && Date.parse(time) >= from) counts.set(command, (counts.get(command) ?? 0) + 1);
  }
  const commands = [...counts].map(([command, count]) => ({ command, count }));
  return { commands: commands.toSorted((one, other) => other.count - one.count) };
};

const wholeRecording: Handler<'playbook.recording'> = async ({ id }, { paths }) => {
  const { info, events, requests } = Recording.named(paths, id);
  return { id, info, events, requests };
};

export const recordingHandlers = {
  'playbook.record': record,
  'playbook.recording': wholeRecording,
  'playbook.suggest': suggest,
};
