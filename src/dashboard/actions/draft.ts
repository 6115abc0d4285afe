import type { StoredFile } from '../../../machines/round/stored-files.ts';
import { mintRoundId } from '../../contract/ids.ts';
import type { OutputOf } from '../../contract/index.ts';
import { Cell } from '../cell.ts';
import { call, type Reply } from '../engine/api.ts';

/** The modes that the form offers, each under its name as a site's ability and in a round's `modes`. */
export const modes = {
  search: { label: 'Web search', field: 'web_search' },
  research: { label: 'Research', field: 'research' },
  github: { label: 'GitHub', field: 'github' },
  work: { label: 'Work', field: 'work' },
  temporary: { label: 'Temporary chat', field: 'temporary' },
} as const;
export type Mode = keyof typeof modes;

/** A file that the engine has a copy of. */
export interface Attachment extends StoredFile {
  /** Why it seems to be a secret. It is then sent only once the person has allowed it. */
  secret?: string;
  isAllowed?: boolean;
}

/** What is in the form for a new round. */
export interface Draft {
  /** However often the form is submitted, and across reloads, one id queues one round. */
  requestId: string;
  prompt: string;
  isPanel: boolean;
  sites: string[];
  /** By site. */
  choices: Record<string, { model?: string; effort?: string }>;
  judge: string;
  profile: string;
  label: string;
  files: Attachment[];
  modes: Mode[];
  /** For asking again: the value that the first attempt wanted of its answer. */
  wants?: Pick<OutputOf<'show'>, 'schema' | 'extract'>;
  /** For asking again: the conversation that the first attempt was in, as a round to follow or as an address. */
  conversation?: { parentId?: string; url?: string; isKept: boolean };
}

export const blankDraft = (given: Partial<Draft>): Draft => ({
  requestId: mintRoundId(),
  prompt: '',
  isPanel: false,
  sites: [],
  choices: {},
  judge: '',
  profile: '',
  label: '',
  files: [],
  modes: [],
  ...given,
});

const drafts = new Map<string, Cell<Draft>>();

/**
 * The draft of this name, which outlasts its dialog and a reload. It is in the tab's own storage, so two tabs never
 * share a request id, and no prompt stays in the browser once the tab is closed.
 */
export function draftNamed(name: string, initial: Draft): Cell<Draft> {
  const known = drafts.get(name);
  if (known) return known;
  const key = `surf-draft:${name}`;
  const draft = new Cell<Draft>({ ...initial, ...JSON.parse(sessionStorage.getItem(key) ?? '{}') });
  draft.subscribe(() => {
    try {
      sessionStorage.setItem(key, JSON.stringify(draft.get()));
    } catch {
      // It is over the browser's quota. An earlier text must not come back in its place.
      sessionStorage.removeItem(key);
    }
  });
  drafts.set(name, draft);
  return draft;
}

/** A draft that asks what a round asked, in the same conversation if that can go on. */
export async function draftFrom(id: string): Promise<Reply<Draft>> {
  const { output, failure } = await call('show', { id });
  if (failure) return { failure };
  const { provider, profile, model, effort, label, attachments, parent_id, conversation_url, error } = output.round;
  const parent = parent_id ? (await call('status', { id: parent_id })).output : undefined;
  const parentId = parent && 'id' in parent && parent.actions?.includes('follow') ? parent.id : undefined;
  const kept = (Object.keys(modes) as Mode[]).filter((mode) => output.round.modes.includes(mode));
  const needsNewChat = error?.code.startsWith('conversation_') || kept.includes('temporary') || kept.includes('work');
  const url = parentId ? undefined : (conversation_url ?? undefined);
  // A follow-up is given the transcript anew, and a chat that took the prompt has it.
  const needsTranscript = !parentId && (needsNewChat || !url);
  const draft = blankDraft({
    prompt: output.prompt.slice(needsTranscript ? 0 : output.transcript_chars),
    sites: [provider],
    choices: { [provider]: { model: model.requested ?? undefined, effort: effort.requested ?? undefined } },
    profile,
    label: label ?? '',
    files: attachments.map(({ name, bytes, sha256 }) => ({ name, bytes, hash: sha256 })),
    modes: kept,
    wants: { schema: output.schema, extract: output.extract },
    conversation: (parentId ?? url) ? { parentId, url, isKept: !needsNewChat } : undefined,
  });
  return { output: draft };
}
