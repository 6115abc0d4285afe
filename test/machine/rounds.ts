import type { Effect, RoundEvent, Stamp } from '../../machines/round/events.ts';
import type { Problem, ProblemCode } from '../../machines/round/problems.ts';
import { newRound, type Answer, type Round, type RoundRequest, type Step } from '../../machines/round/record.ts';
import { reduce, type Reduction } from '../../machines/round/reduce.ts';
import { conversationNamed, requestWith } from './requests.ts';

export const START = Date.UTC(2026, 0, 1);
export const LATCH = 'latch-1';
export const chat = conversationNamed('chat');
export const answer: Answer = { hash: 'b'.repeat(64), chars: 5, proof: 'sentinel', capture: 'stream' };
export const partial: Answer = { ...answer, proof: null };
export const freeAccount: Stamp['account'] = { heldByAnother: false, layoutFailures: 0 };

export const problem = (code: ProblemCode): Problem => ({ code, message: `Because of ${code}.` });
export const blocked = (code: ProblemCode): RoundEvent => ({ type: 'blocked', problem: problem(code) });
export const rejected = (code: ProblemCode): RoundEvent => ({
  type: 'delivery.ruledOut',
  latchId: LATCH,
  proof: 'rejected',
  problem: problem(code),
});

export const admitted = { type: 'admitted', profile: 'desk', tabId: 1, jobId: 'job-1', conversation: null } as const;
export const leased: RoundEvent = { type: 'leased' };
export const ready: RoundEvent = { type: 'page.ready' };
export const armed = { type: 'latch.armed', latchId: LATCH } as const;
export const proven: RoundEvent = { type: 'delivery.proven', conversation: chat };
export const finished: RoundEvent = { type: 'answer.finished' };
export const captured: RoundEvent = { type: 'answer.captured', answer };
export const toSending = [admitted, leased, ready, armed];

/** A way to each step, for a round that starts in a conversation. */
export const pathTo: Record<Step, RoundEvent[]> = {
  queued: [],
  leasing: [admitted],
  preflight: [admitted, leased],
  preparing: [admitted, leased, ready],
  sending: toSending,
  awaiting: [...toSending, proven],
  capturing: [...toSending, proven, finished],
  captured: [...toSending, proven, finished, captured],
  failed: [admitted, leased, blocked('conversation_busy')],
  cancelled: [{ type: 'cancel' }],
  coolingDown: [admitted, leased, blocked('rate_limited')],
  rollingOver: [admitted, leased, blocked('conversation_full')],
  recovering: [...toSending, leased],
  needsHuman: [...toSending, blocked('delivery_not_proven')],
};

export type Scripted = RoundEvent & Partial<Stamp>;

export function offer(round: Round, event: Scripted): Reduction | null {
  return reduce(round, { at: round.updatedAt + 1, account: freeAccount, ...event });
}

/** The round after these events, with the last one's effect. An ignored event is a mistake in the test. */
export function play(round: Round, ...events: Scripted[]): Round & { effect: Effect | undefined } {
  const { round: after, effect } = events.reduce<Reduction>(
    (last, event) => {
      const next = offer(last.round, event);
      if (!next) throw new Error(`${event.type} is ignored in ${last.round.step}.`);
      return next;
    },
    { round, effect: undefined },
  );
  return { ...after, effect };
}

export function roundIn(step: Step, request: Partial<RoundRequest> = {}): Round {
  const { effect: _, ...round } = play(newRound('r1', requestWith(request), chat, START), ...pathTo[step]);
  return round;
}
