import type { Problem } from './problems.ts';
import type { Answer, Conversation, Focus, Selection } from './record.ts';
import type { StoredFile } from './stored-files.ts';

/** The effects: work on the page that the machine names and a worker performs. Each ends in one event. */
export const effects = ['open', 'compose', 'click', 'settle', 'reopen', 'watch', 'capture', 'withdraw'] as const;
export type Effect = (typeof effects)[number];

/** What the page or its traffic said about the round. */
export interface Observed {
  conversation?: Conversation | null;
  model?: string | null;
  fallback?: string[];
  warnings?: string[];
}

/**
 * How we know that a send did not land: the latch was revoked before any click, or it blocked the click; or, with the
 * page unloaded and its traffic watched without a gap, every send was rejected or none left.
 */
type NonDelivery = 'never_clicked' | 'click_blocked' | 'rejected' | 'none_left';

/** What the site said about a `rate_limited` problem. */
export interface Limit {
  /** When it lifts, in Unix milliseconds. */
  resetsAt?: number;
  /** The limit came in place of the answer to a prompt that was sent, so waiting would bring no answer. */
  endedTurn?: boolean;
}

/** An error that kept a round from being admitted or from getting at its tab, `attempts` times in a row. */
export interface FailedAttempt {
  code: string;
  message: string;
  attempts: number;
}

export type RoundEvent =
  // From admission
  | { type: 'admitted'; profile: string; tabId: number; jobId: string; conversation: Conversation | null }
  | { type: 'parent.failed'; problem: Problem }
  // From either
  | ({ type: 'attempt.failed' } & FailedAttempt)
  // From the lease holder
  | { type: 'leased'; pageHung?: boolean; wasEvicted?: boolean; lastError?: string }
  | { type: 'tab.verified' }
  | { type: 'draft.saved'; warnings: string[] }
  | { type: 'focus.seen'; focus: Focus }
  | { type: 'page.ready'; warm?: 'kept' | 'preloaded' }
  | { type: 'account.held' }
  | { type: 'latch.armed'; latchId: string; selection?: Selection | null; fallback?: string[] }
  | { type: 'files.carried'; files: StoredFile[]; warnings: string[] }
  | ({ type: 'delivery.proven' } & Observed)
  | ({ type: 'delivery.ruledOut'; latchId: string; proof: NonDelivery; problem?: Problem } & Limit)
  | ({ type: 'conversation.seen' } & Observed)
  | ({ type: 'conversation.reopened' } & Observed)
  | { type: 'limit.seen' }
  | ({ type: 'answer.finished' } & Observed)
  | { type: 'answer.changed' }
  | { type: 'answer.captured'; answer: Answer; warnings?: string[]; fallback?: string[] }
  | ({ type: 'blocked'; problem: Problem; partial?: Answer } & Limit)
  | { type: 'page.lost' }
  | { type: 'page.usable' }
  | { type: 'interrupted' }
  | ({ type: 'withdrawn'; sent: 'no' | 'yes' | 'unknown'; partial?: Answer } & Observed)
  // From a person
  | { type: 'cancel' }
  | { type: 'retry' }
  | { type: 'recover' }
  | { type: 'resend' }
  | { type: 'restored' };

/** The time and the account's state. The store adds them to each event, since a pure machine cannot look them up. */
export interface Stamp {
  at: number;
  account: { heldByAnother: boolean; layoutFailures: number };
}

export type StampedEvent = RoundEvent & Stamp;
