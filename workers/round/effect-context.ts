import type { RoundEvent } from '../../machines/round/events.ts';
import type { ProblemCode } from '../../machines/round/problems.ts';
import type { Choice, Round } from '../../machines/round/record.ts';
import type { StoredFile } from '../../machines/round/stored-files.ts';
import type { WarmPage } from '../../src/browser/hub-protocol.ts';
import type { LeasedTab } from '../../src/browser/leased-tab.ts';
import type { PageSnapshot, NamedFile } from '../../src/browser/injected/chat/types.ts';
import type { Services } from '../../src/engine/services.ts';
import type { Draft } from '../../src/store/progress.ts';
import { poll } from '../../src/base/poll.ts';
import type { Api } from '../../src/providers/products.ts';
import type { Provider } from '../../src/providers/provider.ts';
import type { EvidenceFile } from '../../src/store/evidence.ts';
import type { NetworkWitness } from './network-witness.ts';

/** What an effect has to work with. */
export interface EffectContext {
  /** The round as of the latest commit. */
  readonly round: Round;
  readonly services: Services;
  readonly tab: LeasedTab;
  readonly provider: Provider;
  readonly network: NetworkWitness;
  /** Aborts when the round is to be cancelled. An effect stops at its next wait, never in the middle of an act. */
  readonly signal: AbortSignal;
  /** How long a page may take over anything but answering. */
  readonly pageMs: number;
  /** This round's folder in the home. */
  readonly folder: string;
  /** Redis's clock. */
  now(): number;
  prompt(): Promise<string>;
  /** The cut-off text that this round goes on with, if it is such a round. */
  earlierText(): Promise<string>;
  /** Stores bytes where the submitting machine can have them. */
  keepFile(name: string, content: Buffer): Promise<StoredFile>;
  /** Commits something learnt on the way, within the same step. */
  report(event: RoundEvent): Promise<void>;
  /** Reports the answer's progress. `draft` is called only when a heartbeat is due. */
  heartbeat(chars: number, draft: () => Promise<Draft>): Promise<void>;
  keepEvidence(name: EvidenceFile, content: Buffer): Promise<void>;
  /** Records who is signed in, by the site's id, so that profiles with one login share its limits. True if that has changed. */
  noteLogin(user: string | null): Promise<boolean>;
  /** Lifts the block on sends in new documents, if there is one. */
  unblockSends?: () => void;
  /**
   * How far the last lease had got with the page, if another extension's frame ended that lease. The page is then used
   * as it stands, since loading it again would bring the frame back.
   */
  survivingPage?: 'loaded' | 'ready';
  /** The page that the tab came with, until another is loaded. */
  warmPage?: WarmPage;
  /** The address of the page that was loaded for the prompt. */
  readyAt?: string;
  /** The files that we have put in the composer. */
  attached?: NamedFile[];
  /** The prompt was typed before the send turn. */
  isTypedAhead?: boolean;
  /** What to put the picker back to. */
  usualChoice?: Choice;
}

/** How an effect ends. `text` is the answer, whole or partial, that the event describes. */
export type Outcome = RoundEvent & { text?: string };

/** The outcome of an effect that has met a problem. */
export const blocked = (code: ProblemCode, message: string): Outcome => ({
  type: 'blocked',
  problem: { code, message },
});

export const apiOf =
  ({ tab, provider }: EffectContext): Api =>
  (request) =>
    tab.inPage(provider.products.callApi, request);

/** The pace of polling. The page pushes its changes, so this only catches what no mutation shows. */
export const SAFETY_POLL_MS = 500;

const onChanges = ({ tab, signal }: EffectContext) => ({ intervalMs: SAFETY_POLL_MS, wakeup: tab.changes, signal });

/** Tries after each change in the tab until `attempt` gives something, or `timeoutMs` have been spent. */
export function pollTab<Found>(context: EffectContext, timeoutMs: number, attempt: () => Promise<Found | undefined>) {
  return poll(attempt, { ...onChanges(context), timeoutMs, until: (found) => found !== undefined });
}

/** Returns the first snapshot of the page that satisfies `until` or, after `timeoutMs`, the last. */
export function waitForSnapshot(context: EffectContext, timeoutMs: number, until: (snapshot: PageSnapshot) => unknown) {
  return poll(() => context.tab.script('look'), { ...onChanges(context), timeoutMs, until });
}
