import { setTimeout as sleep } from 'node:timers/promises';
import { isOverdue } from '../../../machines/round/policy.ts';
import type { Problem } from '../../../machines/round/problems.ts';
import { poll } from '../../../src/base/poll.ts';
import { Stopwatch } from '../../../src/base/time.ts';
import { draftIn, partialAnswer } from './capture.ts';
import type { ProgressMonitor } from './progress-monitor.ts';
import { loadConversation } from '../navigation.ts';
import { SAFETY_POLL_MS, type Outcome, type EffectContext } from '../effect-context.ts';
import { isSilent } from '../network-witness.ts';
import { CLOSING_MS, finishedAfterMs } from './finish-rule.ts';
import { observedIn, Observer } from './observer.ts';
import { judge, type Observations, type Verdict } from './verdict.ts';

/** The least time between two readings of a changing stream, and between two snapshots of a changing page. */
const STREAM_PACE_MS = 10;
const PAGE_PACE_MS = 50;

export const overdue: Problem = {
  code: 'deadline_exceeded',
  message: 'The deadline passed before the answer was complete.',
};
const unproven: Problem = {
  code: 'submitted_no_response_proof',
  message: 'The page looks finished, but nothing proves that the answer is whole.',
};

export const giveUp = async (context: EffectContext, problem: Problem): Promise<Outcome> => ({
  type: 'blocked',
  problem,
  ...(await partialAnswer(context)),
});

/** How long the answer must still stand unchanged to count as finished. Infinity if it is not finished. */
function finishWaitMs({ provider, round }: EffectContext, observations: Observations): number {
  if (observations.evidence) return finishedAfterMs(observations.evidence);
  return judge(provider, round, observations).kind === 'finished' ? 0 : Infinity;
}

/** Loads the conversation again before giving up, since the page may be stale. Undefined if the site is still writing. */
async function reloadOrGiveUp(context: EffectContext, problem: Problem): Promise<Outcome | undefined> {
  // The partial answer is taken first, because the reload may lose it.
  const failure = await giveUp(context, problem);
  const { conversation } = context.round;
  if (!conversation) return failure;
  const loaded = await loadConversation(context, conversation);
  if (loaded.problem) return { ...failure, type: 'blocked', problem: loaded.problem };

  const observer = new Observer(context);
  const isFinished = (seen: Observations): boolean => finishWaitMs(context, seen) <= CLOSING_MS;
  const seen = await poll(() => observer.next(), {
    until: isFinished,
    timeoutMs: context.pageMs / 10,
    intervalMs: SAFETY_POLL_MS,
    wakeup: context.tab.changes,
    signal: context.signal,
  });
  if (isFinished(seen)) return { type: 'answer.finished', model: observedIn(context, seen).model };
  const isStillWriting = seen.snapshot?.turn?.generating || finishWaitMs(context, seen) < Infinity;
  return isStillWriting && problem === unproven ? undefined : failure;
}

/**
 * What must stay the same for a verdict to count. Any rewrite of the text starts the count again, and so does a change
 * in how long an unproven answer is waited for: traffic that has just ended may not have been drawn yet.
 */
function signatureOf(verdict: Verdict, { snapshot }: Observations): string {
  const subject = verdict.kind === 'blocked' ? verdict.problem.code : snapshot?.turn?.answer?.digest;
  return [verdict.kind, verdict.kind === 'unproven' && verdict.stableMs, subject, snapshot?.turn?.images].join();
}

/** Waits for proof that the answer is whole, or that it will not be. */
export async function watch(context: EffectContext, monitor: ProgressMonitor): Promise<Outcome> {
  const { tab, provider, signal } = context;
  const observer = new Observer(context);
  const unchanged = new Stopwatch();
  let lastSignature = '';
  let limitSeen = false;

  for (;;) {
    const observations = await observer.next();
    const { reading, snapshot } = observations;
    const observed = observedIn(context, observations);
    const verdict = judge(provider, context.round, observations);
    const signature = signatureOf(verdict, observations);
    if (signature !== lastSignature) unchanged.restart();
    lastSignature = signature;
    const isStable = unchanged.ms >= verdict.stableMs;

    const isFinished = isStable && verdict.kind === 'finished';
    await monitor.noteProgress(observations, isFinished);
    if (isFinished) return { type: 'answer.finished', ...observed };
    if (observed.conversation && !context.round.conversation)
      await context.report({ type: 'conversation.seen', ...observed });
    if (snapshot?.notice?.code === 'rate_limited' && !limitSeen) {
      limitSeen = true;
      await context.report({ type: 'limit.seen' });
    }
    if (isStable && verdict.kind === 'blocked')
      return { ...(await giveUp(context, verdict.problem)), ...verdict.limit };
    const problem = isOverdue(context.round, context.now())
      ? overdue
      : isStable && verdict.kind === 'unproven' && unproven;
    if (problem) {
      const outcome = await reloadOrGiveUp(context, problem);
      if (outcome) return outcome;
    } else if (isStable && verdict.kind === 'lost') return { type: 'page.lost' };

    const chars = isSilent(reading) ? (snapshot?.turn?.answer?.chars ?? 0) : reading.text.length;
    await context.heartbeat(chars, () => draftIn(context, reading));
    await sleep(isSilent(reading) && !context.network.sentMessage ? PAGE_PACE_MS : STREAM_PACE_MS);
    await tab.changes.wait(Math.min(2 * SAFETY_POLL_MS, verdict.stableMs - unchanged.ms), signal);
  }
}
