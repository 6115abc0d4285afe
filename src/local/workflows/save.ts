import { dirname } from 'node:path';
import { misuse, SurfError } from '../../base/errors.ts';
import { findSecret } from '../../base/secrets/check.ts';
import type { Client } from '../../client/index.ts';
import { parseDuration } from '../../contract/duration.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import type { Draft } from '../../contract/page/recording.ts';
import { draftOfRecording } from '../../playbooks/draft.ts';
import type { Recorded } from '../../playbooks/recording.ts';
import { searchRootsOf } from '../../workflows/index.ts';
import { saveOperation } from '../../workflows/saved-operations.ts';
import type { LocalHandler } from '../handler.ts';
import { readRecording } from './recordings.ts';

type Input = ParsedInputOf<'playbook.save'>;
type NamedDraft = Draft & { playbook: string; op: string };

function fromRecord(recording: Recorded, input: Input): NamedDraft {
  const { id, site, op, stopped_at, choices } = recording.info;
  if (!stopped_at)
    throw new SurfError('wrong_state', `${id} has not been stopped.`, { hint: `Stop it: surf pb record stop ${id}` });
  const chosen = { read: input.read || choices.read, request_id: input.request_id ?? choices.request_id };
  return { ...draftOfRecording(recording, chosen), playbook: input.playbook ?? site, op: input.op ?? op };
}

async function fromRecent(input: Input, client: Client, signal: AbortSignal): Promise<NamedDraft> {
  const { playbook, op, from_recent, tab_id, tab, session, window_id, profile } = input;
  if (!playbook || !op) throw misuse('pb save', 'Name the playbook, and give --op.');
  if (input.read || input.request_id) throw misuse('pb save', '--read and --request-id go with --from-record.');
  const since_ms = Math.round(parseDuration(from_recent === true ? '1h' : from_recent!));
  const draft = await client.call('page.recent', { since_ms, tab_id, tab, session, window_id, profile }, { signal });
  return { ...draft, playbook, op };
}

export const save: LocalHandler<'playbook.save'> = async (input, { client, signal }) => {
  const { from_record, from_recent, project } = input;
  if ((from_record === undefined) === (from_recent === undefined))
    throw misuse('pb save', 'Give either --from-record or --from-recent.');
  const draft = from_record
    ? fromRecord(await readRecording(from_record, { client, signal }), input)
    : await fromRecent(input, client, signal);
  const { playbook, op, operation, origin } = draft;
  const secret = await findSecret(JSON.stringify(operation, null, 1));
  if (secret)
    throw new SurfError('sensitive_blocked', `The operation holds ${secret}.`, {
      hint: 'Record it again, and pause the recording for that part.',
    });
  const roots = searchRootsOf(process.cwd(), client.paths, undefined);
  const { file, view, warnings } = saveOperation({ playbook, op, operation, origin }, project, roots);
  const { effect, args } = view;
  const flags = args.map(({ name, required }) => (required ? `--${name} …` : `[--${name} …]`));
  const usage = ['surf use', playbook, op, ...flags, ...(effect === 'write' ? ['--write'] : [])].join(' ');
  const scope = file.scope === 'project' ? 'project' : 'user';
  return {
    directory: dirname(file.path),
    playbook,
    op,
    scope,
    effect,
    usage,
    warnings: [...draft.warnings, ...warnings],
  };
};
