import type { Command } from '../../contract/define.ts';
import { TAB_FIELDS } from '../../contract/page/batch-input.ts';
import type { TargetInput } from '../../contract/tabs/fields.ts';
import type { RecordInfo } from '../../contract/workflows/recording-views.ts';
import type { Paths } from '../../home/paths.ts';
import { Recording } from '../../playbooks/recording.ts';
import type { Call } from '../services.ts';
import type { PageTask } from '../tabs/page-task.ts';
import type { Target } from '../tabs/resolve.ts';

let unfinished: RecordInfo[] | undefined;

/** A recording's details, unless its file is damaged, which must not fail every browser command. */
function readableInfo(recording: Recording): RecordInfo[] {
  try {
    return [recording.info];
  } catch {
    return [];
  }
}

export const allRecordings = (paths: Paths): RecordInfo[] => Recording.all(paths).flatMap(readableInfo);

/** The recordings that have not been stopped. Only the daemon changes them, so it reads them again only then. */
export const unfinishedRecordings = (paths: Paths): RecordInfo[] =>
  (unfinished ??= allRecordings(paths).filter(({ stopped_at }) => stopped_at === null));

/** Makes a change to the recordings on the disk. */
export function changeRecordings<Result>(change: () => Result): Result {
  unfinished = undefined;
  return change();
}

export const sessionOf = ({ caller }: Pick<Call, 'caller'>, { session }: TargetInput): string | undefined =>
  session ?? caller.session;

export const namesTab = (input: TargetInput): boolean =>
  TAB_FIELDS.some((field) => field !== 'session' && input[field as 'tab'] !== undefined);

/** What the worker needs to record a command. It warns a caller whose commands no longer reach the recorded tab. */
export function recordingFieldsOf(
  call: Call<unknown>,
  { name, effect }: Pick<Command, 'name' | 'effect'>,
  input: TargetInput,
  tab: Target,
): Pick<PageTask, 'session' | 'hasSecretInput' | 'recording'> {
  const session = sessionOf(call, input);
  const running = unfinishedRecordings(call.paths).filter(({ status }) => status === 'recording');
  const here = running.find(({ target_id }) => target_id === tab.targetId);
  const own = running.find((one) => one.session === (session ?? null));
  if (own && !here && effect !== 'reads' && !namesTab(input)) {
    const text = `A ${name} in tab ${tab.id} was left out, since the recording is of tab ${own.tab_id}.`;
    new Recording(call.paths, own.id).add({ type: 'note', text });
    call.warn(text);
  }
  const isOwn = session === undefined || session === here?.session;
  const recording = here && { id: here.id, records: call.paths.records, isOwn };
  return { session, hasSecretInput: call.caller.hasSecretInput, recording };
}
