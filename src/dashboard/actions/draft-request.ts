import { failure, type Failure } from '../../base/errors.ts';
import { call, type Reply } from '../engine/api.ts';
import type { Site } from '../engine/overview.ts';
import { commandLine } from './command-line.ts';
import { modes, type Draft, type Mode } from './draft.ts';

/** The modes that all of these sites have. */
export const modesOf = (sites: Site[]): Mode[] =>
  (Object.keys(modes) as Mode[]).filter((mode) => sites.every(({ abilities }) => abilities.includes(mode)));

/** A draft as a command and its flags. What the form does not show, such as another site's mode, is left out. */
function requestOf(draft: Draft, sites: Site[]) {
  const { isPanel, choices, conversation, judge, profile, label } = draft;
  function chosen(what: 'model' | 'effort'): string | undefined {
    const values = sites.flatMap(({ name }) => {
      const value = choices[name]?.[what]?.trim();
      return value ? `${isPanel ? `${name}=` : ''}${value}` : [];
    });
    return values.join() || undefined;
  }
  const { parentId, url } = conversation?.isKept ? conversation : {};
  const offered = modesOf(sites);
  const flags = {
    provider: sites.map(({ name }) => name).join(),
    profile: (!parentId && profile) || undefined,
    url,
    judge: (isPanel && judge) || undefined,
    model: chosen('model'),
    effort: chosen('effort'),
    ...Object.fromEntries(
      draft.modes.filter((mode) => offered.includes(mode)).map((mode) => [modes[mode].field, true]),
    ),
    ...draft.wants,
    label: label.trim() || undefined,
    // A person who fills in the form anew means a new round, even with the same words.
    again: true,
  };
  return { parentId, flags };
}

export function lineFor(draft: Draft, sites: Site[]): string {
  const { parentId, flags } = requestOf(draft, sites);
  const positionals = [...(parentId ? [parentId] : []), draft.prompt || 'PROMPT'];
  const file = draft.files.map(({ name }) => name);
  return commandLine(parentId ? 'follow' : 'ask', positionals, {
    ...flags,
    schema: flags.schema && 'FILE',
    file,
    detach: true,
  });
}

/** What the form itself can tell is wrong. */
function flawIn({ isPanel, files }: Draft, sites: Site[]): Failure | undefined {
  if (isPanel && sites.length < 2) return failure('bad_usage', 'A panel needs at least two sites.', { hint: '' });
  const secret = files.find((file) => file.secret && !file.isAllowed);
  const hint = 'Remove it, or tick “Send it anyway”.';
  return secret && failure('sensitive_blocked', `${secret.name} ${secret.secret}.`, { hint });
}

const SENT_ONCE = 'Your draft is kept. Queue it again: even if the first request arrived, the prompt is sent once.';

/** The next steps in the form's own words, in place of the command line's. */
const hints: Partial<Record<Failure['code'], string>> = {
  engine_unavailable: SENT_ONCE,
  redis_unavailable: SENT_ONCE,
  dispatch_unconfirmed: SENT_ONCE,
  empty_prompt: 'Write what you want to ask.',
  prompt_too_large: 'Shorten it, or attach the text as a file.',
  input_unreadable: 'Remove the file, and attach it again.',
  unsupported: 'Choose another site, or leave that out.',
  ambiguous_profile: 'Choose one under Profile.',
  unknown_profile: 'Choose another under Profile.',
  parent_failed: 'Ask it as a new round.',
};

function inFormWords(refusal: Failure): Failure {
  if (refusal.code !== 'key_conflict') return { ...refusal, hint: hints[refusal.code] ?? refusal.hint };
  return {
    ...refusal,
    message: `What you submitted before your edit was queued after all, as ${String(refusal.details.id)}. The edit has not been queued.`,
    hint: 'Queue it again to send it as another round.',
  };
}

export async function queueDraft(draft: Draft, sites: Site[]): Promise<Reply<{ id: string }>> {
  const flaw = flawIn(draft, sites);
  if (flaw) return { failure: flaw };
  const { parentId, flags } = requestOf(draft, sites);
  const attachments = draft.files.map(({ name, hash, bytes }) => ({ name, hash, bytes }));
  const input = { ...flags, prompt: draft.prompt, attachments, request_id: draft.requestId };
  const reply = await (parentId
    ? call('follow', { ...input, id: parentId })
    : call(draft.isPanel ? 'panel.ask' : 'ask', input));
  return reply.failure ? { failure: inFormWords(reply.failure) } : reply;
}
