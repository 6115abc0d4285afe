import { setTimeout as sleep } from 'node:timers/promises';
import type { Observed } from '../../../machines/round/events.ts';
import { isOverdue } from '../../../machines/round/policy.ts';
import type { Problem } from '../../../machines/round/problems.ts';
import type { PageSnapshot } from '../../../src/browser/injected/chat/types.ts';
import { Stopwatch, within } from '../../../src/base/time.ts';
import { partialAnswer } from './capture.ts';
import type { ProgressMonitor } from './progress-monitor.ts';
import { conversationIn, loadConversation } from '../navigation.ts';
import { SAFETY_POLL_MS, pollTab, type Outcome, type EffectContext } from '../effect-context.ts';
import { isSilent, isStreaming } from '../network-witness.ts';
import { gatherEvidence } from './compare.ts';
import { CLOSING_MS, finishedAfterMs } from './finish-rule.ts';
import { judge, type Observations } from './verdict.ts';

/** A finished stream is proof enough: the page gets this long to contradict it. */
const CROSS_CHECK_MS = 2000;
/** The least time between two readings of a changing stream, and between two looks at a changing page. */
const STREAM_PACE_MS = 10;
const PAGE_PACE_MS = 50;
const PAGE_PACE_BESIDE_STREAM_MS = 1000;

export const overdue: Problem = {
  code: 'deadline_exceeded',
  message: 'The deadline passed before the answer was complete.',
};
const unproven: Problem = {
  code: 'submitted_no_response_proof',
  message: 'The page looks finished, but nothing proves that the answer is whole.',
};

/** Hears both witnesses, sparing the page while a stream that we can read is doing the work. */
export class Hearing {
  private look: PageSnapshot | undefined;
  private readonly sinceLook = new Stopwatch();

  constructor(private readonly context: EffectContext) {}

  async next(): Promise<Observations> {
    const { network, tab } = this.context;
    const { reading } = await network.update();
    if (reading.status === 'finished') {
      this.look = await within(CROSS_CHECK_MS, 'A look', tab.script('look')).catch(() => undefined);
    } else if (!isStreaming(reading) || this.sinceLook.ms >= PAGE_PACE_BESIDE_STREAM_MS) {
      this.look = await tab.script('look');
      this.sinceLook.restart();
      // The stream runs ahead of the page, and is the exact one: it must not be found behind.
      await network.update();
    }
    return {
      evidence: network.reading.status === 'finished' ? undefined : await gatherEvidence(this.context, this.look),
      reading: network.reading,
      sentMessageId: network.sentMessage?.messageId ?? undefined,
      streamIsOpen: network.isOpen,
      hasFallenSilent: isSilent(network.reading) && network.general.hasFallenSilent,
      isPolling: isSilent(network.reading) && network.general.isPolling,
      look: this.look,
    };
  }
}

export function observedIn(context: EffectContext, { reading, look }: Observations): Observed {
  const named = reading.conversationId === null ? null : context.provider.conversationWithId(reading.conversationId);
  const shown = look?.turn ? conversationIn(context, look) : null;
  return {
    conversation: named && shown?.id !== named.id ? named : shown,
    model: reading.model ?? look?.turn?.answer?.model,
    fallback: look?.fallback,
  };
}

export const giveUp = async (context: EffectContext, problem: Problem): Promise<Outcome> => ({
  type: 'blocked',
  problem,
  ...(await partialAnswer(context)),
});

/** Before giving up, asks the site itself, since the page may be stale. Undefined means that it is still writing. */
async function lastLook(context: EffectContext, problem: Problem): Promise<Outcome | undefined> {
  const { conversation } = context.round;
  const failure = await giveUp(context, problem);
  if (!conversation) return failure;
  const arrival = await loadConversation(context, conversation);
  if (arrival.problem) return { ...failure, type: 'blocked', problem: arrival.problem };
  const hearing = new Hearing(context);
  let [look, finishedMs] = [arrival.snapshot as PageSnapshot | undefined, Infinity];
  await pollTab(context, context.pageMs / 10, async () => {
    const heard = await hearing.next();
    [look, finishedMs] = [heard.look, heard.evidence ? finishedAfterMs(heard.evidence) : Infinity];
    return finishedMs <= CLOSING_MS || undefined;
  });
  if (finishedMs <= CLOSING_MS) return { type: 'answer.finished', model: look?.turn?.answer?.model };
  const goesOn = look?.turn?.generating || finishedMs < Infinity;
  return goesOn && problem === unproven ? undefined : failure;
}

/** Waits for proof that the answer is whole, or that it will not be. */
export async function watch(context: EffectContext, monitor: ProgressMonitor): Promise<Outcome> {
  const { tab, provider, signal } = context;
  const hearing = new Hearing(context);
  const stood = new Stopwatch();
  let standing = '';
  let limitSeen = false;

  for (;;) {
    const observations = await hearing.next();
    const { reading, look } = observations;
    const observed = observedIn(context, observations);
    const verdict = judge(provider, context.round, observations);
    // Any rewrite of the text, to whatever length, starts the count again. So does a change of patience with an unproven
    // answer: traffic that has just ended may not have been drawn yet.
    const patience = verdict.kind === 'unproven' ? verdict.standMs : '';
    const signature = `${verdict.kind} ${patience} ${verdict.kind === 'blocked' ? verdict.problem.code : look?.turn?.answer?.digest} ${look?.turn?.images.join()}`;
    if (signature !== standing) stood.restart();
    standing = signature;
    const counts = stood.ms >= verdict.standMs;

    const isFinished = counts && verdict.kind === 'finished';
    await monitor.noteProgress(observations, isFinished);
    if (isFinished) return { type: 'answer.finished', ...observed };
    if (observed.conversation && !context.round.conversation)
      await context.report({ type: 'conversation.seen', ...observed });
    if (look?.notice?.code === 'rate_limited' && !limitSeen) {
      limitSeen = true;
      await context.report({ type: 'limit.seen' });
    }
    if (counts && verdict.kind === 'blocked') return giveUp(context, verdict.problem);
    const problem = isOverdue(context.round, context.now())
      ? overdue
      : counts && verdict.kind === 'unproven' && unproven;
    if (problem) {
      const outcome = await lastLook(context, problem);
      if (outcome) return outcome;
    } else if (counts && verdict.kind === 'lost') return { type: 'page.lost' };

    const isStreamed = !isSilent(reading);
    const chars = isStreamed ? reading.text.length : (look?.turn?.answer?.chars ?? 0);
    await context.heartbeat(chars, async () =>
      isStreamed ? provider.cleanAnswer(reading.text) : tab.script('answerText'),
    );
    await sleep(isSilent(reading) && !context.network.sentMessage ? PAGE_PACE_MS : STREAM_PACE_MS);
    await tab.changes.wait(Math.min(2 * SAFETY_POLL_MS, verdict.standMs - stood.ms), signal);
  }
}
