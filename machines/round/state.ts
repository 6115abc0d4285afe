import type { RoundContext, Focus, Round } from './record.ts';
import type { StoredFile } from './stored-files.ts';

/** The coarse states that callers see; `step` is the machine's own. */
export const states = ['queued', 'dispatching', 'awaiting', 'needs_human', 'captured', 'failed', 'cancelled'] as const;
export type State = (typeof states)[number];

/** What a person can do about a round. `ask_again` and `follow` make a new round, and the others are its events. */
export const roundActions = ['retry', 'recover', 'resend', 'ask_again', 'follow', 'cancel'] as const;
export type RoundAction = (typeof roundActions)[number];

export function stateOf({ step, sent }: Pick<Round, 'step' | 'sent'>): State {
  switch (step) {
    case 'queued':
    case 'captured':
    case 'failed':
    case 'cancelled':
      return step;
    case 'needsHuman':
      return 'needs_human';
    default:
      return sent === 'yes' ? 'awaiting' : 'dispatching';
  }
}

export function hasEnded(state: string): boolean {
  return state === 'captured' || state === 'failed' || state === 'cancelled';
}

export function accountOf({ request }: { request: Pick<Round['request'], 'profile' | 'provider'> }): string {
  return `${request.profile}/${request.provider}`;
}

/** The profiles that may admit a round: any that were named, until it has a tab, conversation or send in one. */
export function candidatesOf({ request, pinned, sent, holdsTab, conversation }: RoundContext): string[] {
  return pinned || sent !== 'no' || holdsTab || conversation ? [request.profile] : request.profiles;
}

export function candidateAccountsOf(round: RoundContext): string[] {
  return candidatesOf(round).map((profile) => accountOf({ request: { ...round.request, profile } }));
}

/** Whether the user's focus has moved. A window that has only been added, such as a reviewer's, does not count. */
export function focusDiffers(before: Focus, after: Focus): boolean {
  const isOtherWindow = before.windowId !== null && after.windowId !== null && before.windowId !== after.windowId;
  return isOtherWindow || before.shown.some((tab) => !after.shown.includes(tab));
}

/** Every file that the round keeps: retention, backups and rollovers go by this. */
export function storedFilesOf({ request, answer }: RoundContext): StoredFile[] {
  return [...request.attachments, ...(answer?.artifacts ?? [])];
}

/** The round that goes on from this one's answer: for the rest of one that is cut off, or for a repair. */
export function continuationIdOf({ id, step, problem, request, conversation }: Round): string | null {
  if (step !== 'failed' || !conversation) return null;
  if (problem?.code === 'schema_mismatch' && request.modes?.mayRepair) return `${id}r`;
  return problem?.code === 'answer_cut_off' && request.modes?.continuations ? `${id}c` : null;
}
