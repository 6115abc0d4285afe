import { beforeCutSentinel, closedAnswer } from '../../../machines/round/sentinel.ts';
import type { TurnSnapshot } from '../../../src/browser/injected/chat/types.ts';
import type { Flow } from '../../../src/providers/general/channel.ts';

/**
 * How the traffic's text stands to the answer on the page.
 * - `agrees`: it has that answer, and nothing after it
 * - `ahead`: it has more than the page has drawn so far
 * - `thinking`: it has that text, and marks it as thinking
 * - `none`: it has no such text that we can read
 */
export type Comparison = 'agrees' | 'ahead' | 'thinking' | 'none';

/** All that decides whether an answer is finished, where the site's own stream does not say so. */
export interface FinishEvidence {
  /** How much of the round's sentinel the answer on the page ends in, without its marked thinking. */
  sentinel: 'whole' | 'start' | 'none';
  /** The page shows a Stop, or another sign that the site is at work. */
  isGenerating: boolean;
  isLoading: boolean;
  isLocked: boolean;
  hasActions: boolean;
  flow: Flow;
  comparison: Comparison;
}

/** How long an answer must stand unchanged while something says that more may come, and nothing can say that none will. */
export const DOUBT_MS = 30_000;
/** A page may take a moment to show that it is still at work. */
export const CLOSING_MS = 1500;

export function evidenceOf(turn: TurnSnapshot, sentinel: string, flow: Flow, comparison: Comparison): FinishEvidence {
  const { answer, generating: isGenerating, isLocked, hasActions } = turn;
  const tail = answer?.tail ?? '';
  const isWhole = closedAnswer(tail, sentinel) !== null;
  const shown = isWhole ? 'whole' : beforeCutSentinel(tail, sentinel) === null ? 'none' : 'start';
  return { sentinel: shown, isGenerating, isLoading: !!answer?.isLoading, isLocked, hasActions, flow, comparison };
}

/** The one rule for "finished": how long the answer must stand unchanged before it counts. Infinity if it is not finished. */
export function finishedAfterMs(evidence: FinishEvidence): number {
  const { sentinel, isGenerating, isLoading, isLocked, hasActions, flow, comparison } = evidence;
  if (sentinel === 'none' || isGenerating || flow === 'running' || comparison === 'thinking') return Infinity;
  // Only the traffic, by having the same whole text, can show that nothing of the answer is missing from such a page.
  if ((isLoading || sentinel === 'start') && comparison !== 'agrees') return Infinity;
  const trafficShowsEnd = flow === 'over' || flow === 'closing' || comparison === 'agrees';
  if (!hasActions && !trafficShowsEnd) return Infinity;
  if (flow === 'unsure' || comparison === 'ahead' || isLocked || (!hasActions && flow === 'unseen')) return DOUBT_MS;
  return flow === 'closing' ? CLOSING_MS : 0;
}
