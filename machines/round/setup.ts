import { assign, raise, setup } from 'xstate';
import { effects, type Effect, type Observed, type StampedEvent } from './events.ts';
import * as policy from './policy.ts';
import { problems, type Problem } from './problems.ts';
import type { RoundContext } from './record.ts';
import { candidatesOf, focusDiffers } from './state.ts';

interface Now {
  context: RoundContext;
  event: StampedEvent;
}

const update = (change: (now: Now) => Partial<RoundContext>) =>
  assign<RoundContext, StampedEvent, undefined, StampedEvent, never>(change);

const problemOf = ({ event }: Now): Problem | undefined => ('problem' in event ? event.problem : undefined);
const codeOf = (now: Now): string | undefined => problemOf(now)?.code;
const remedyOf = (now: Now): string | undefined => {
  const problem = problemOf(now);
  return problem && problems[problem.code];
};

function observed({ context, event }: Now): Partial<RoundContext> {
  const { conversation, model, fallback = [], warnings = [] } = event as Observed;
  return {
    // The first lasting address is the round's own: a tab that wanders off does not change it.
    conversation: context.conversation ?? conversation ?? null,
    model: model ?? context.model,
    fallback: [...new Set([...context.fallback, ...fallback])],
    warnings: [...new Set([...context.warnings, ...warnings])],
  };
}

const counted = ({ counts }: RoundContext, name: keyof RoundContext['counts']): Partial<RoundContext> => ({
  counts: { ...counts, [name]: counts[name] + 1 },
});

const fresh = { crashes: 0, refusedSends: 0, rateLimits: 0 };

/** A click that a crash forestalled is not the page's doing, and rate limits have a count of their own. */
const isRefusal = (now: Now): boolean =>
  now.event.type === 'delivery.ruledOut' && now.event.proof !== 'never_clicked' && codeOf(now) !== 'rate_limited';

/** The round's vocabulary. An effect is a name and no more: the engine runs it once its step is committed. */
export const roundSetup = setup({
  types: { context: {} as RoundContext, events: {} as StampedEvent, input: {} as RoundContext },

  guards: {
    isCandidate: ({ context, event }) => event.type === 'admitted' && candidatesOf(context).includes(event.profile),
    neverSent: ({ context }) => context.sent === 'no',
    maybeSent: ({ context }) => context.sent !== 'no',
    surelySent: ({ context }) => context.sent === 'yes',
    deliveryUnknown: ({ context }) => context.sent === 'unknown',
    hasPrompt: ({ context }) => context.request.sentinelFrom !== 'page',
    cancelRequested: ({ context }) => context.cancelRequested,
    mayStartOver: ({ context }) => context.sent === 'no' && !context.cancelRequested,
    isCurrentLatch: ({ context, event }) => 'latchId' in event && event.latchId === context.latchId,
    crashesTooOften: ({ context }) => context.counts.crashes >= policy.MAX_CRASHES,
    outlastedProbation: ({ context, event }) => policy.outlastedProbation(context, event.at),
    hangsPastDeadline: ({ context, event }) =>
      event.type === 'leased' && !!event.pageHung && context.counts.crashes > 0 && policy.isOverdue(context, event.at),
    refusedTooOften: (now) => isRefusal(now) && now.context.counts.refusedSends + 1 >= policy.MAX_REFUSED_SENDS,
    hasProblem: (now) => problemOf(now) !== undefined,
    anotherHoldsAccount: (now) =>
      now.event.account.heldByAnother &&
      now.context.sent === 'no' &&
      (remedyOf(now) === 'signIn' || remedyOf(now) === 'wait' || codeOf(now) === 'layout_changed'),
    needsPerson: (now) => remedyOf(now) === 'signIn' || remedyOf(now) === 'decide',
    layoutKeepsFailing: (now) =>
      codeOf(now) === 'layout_changed' && now.event.account.layoutFailures >= policy.LAYOUT_FAILURES_BEFORE_HOLD,
    mayWait: (now) =>
      codeOf(now) === 'site_unreachable' ||
      (codeOf(now) === 'rate_limited' && now.context.counts.rateLimits < now.context.request.rateLimitRetries),
    mayRollOver: (now) => {
      const { sent, request, conversation, rolledOverFrom } = now.context;
      return (
        codeOf(now) === 'conversation_full' && sent === 'no' && request.mayRollOver && !!conversation && !rolledOverFrom
      );
    },
  },

  actions: {
    ...(Object.fromEntries(effects.map((name) => [name, () => {}])) as Record<Effect, () => void>),

    takeTab: update(({ context, event }) =>
      event.type === 'admitted'
        ? {
            request: { ...context.request, profile: event.profile },
            tabId: event.tabId,
            jobId: event.jobId,
            conversation: context.conversation ?? event.conversation,
            holdsTab: true,
            holdsConversation: true,
            resumed: true,
            problem: null,
          }
        : {},
    ),
    noteLease: update(({ event }) => ({ leasedAt: event.at })),
    noteVerified: update(() => ({ tabVerified: true })),
    noteFocus: update(({ context: { focus }, event }) => {
      if (event.type !== 'focus.seen') return {};
      const before = focus?.before ?? event.focus;
      return {
        focus: { before, after: event.focus, hasMoved: !!focus?.hasMoved || focusDiffers(before, event.focus) },
      };
    }),
    countCrash: update(({ context }) => counted(context, 'crashes')),
    forgiveOldCrashes: update(({ context, event }) =>
      policy.outlastedProbation(context, event.at) ? { counts: { ...context.counts, crashes: 0 } } : {},
    ),
    observe: update(observed),
    noteLatch: update(({ event }) =>
      'latchId' in event ? { latchId: event.latchId, sent: 'unknown', pinned: true } : {},
    ),
    noteSelection: update(({ event }) => ({ selection: ('selection' in event && event.selection) || null })),
    noteCarried: update((now) => ({
      ...observed(now),
      carried: now.event.type === 'files.carried' ? now.event.files : [],
    })),
    noteDelivery: update((now) => ({
      ...observed(now),
      sent: 'yes',
      latchId: null,
      acceptedAt: now.event.at,
      deadlineAt: now.event.at + now.context.request.deadlineMs,
      counts: { ...now.context.counts, crashes: 0 },
    })),
    noteNotSent: update(() => ({ sent: 'no', latchId: null })),
    countRefusal: update((now) => (isRefusal(now) ? counted(now.context, 'refusedSends') : {})),
    raiseProblem: raise(({ event }) => ({ ...event, type: 'blocked' }) as StampedEvent),
    noteProblem: update((now) => ({
      problem: problemOf(now) ?? now.context.problem,
      answer: ('partial' in now.event ? now.event.partial : undefined) ?? now.context.answer,
    })),
    blame: assign<RoundContext, StampedEvent, Problem, StampedEvent, never>((_, problem) => ({ problem })),
    noteAnswer: update((now) => ({ ...observed(now), answer: 'answer' in now.event ? now.event.answer : null })),
    noteWithdrawal: update((now) => {
      if (now.event.type !== 'withdrawn') return {};
      const { context, event } = now;
      // With no latch there is nothing that could have been ruled out.
      const counts = event.sent === 'yes' || context.latchId !== null;
      return { ...observed(now), sent: counts ? event.sent : context.sent, answer: event.partial ?? context.answer };
    }),
    requestCancel: update(() => ({ cancelRequested: true })),
    coolAccount: update((now) =>
      remedyOf(now) === 'wait' || now.event.type === 'limit.seen'
        ? { coolUntil: now.event.at + policy.pauseFor(codeOf(now), now.context) }
        : {},
    ),
    waitOutside: update((now) => ({
      jobId: null,
      holdsAccount: true,
      ...(codeOf(now) === 'rate_limited' && counted(now.context, 'rateLimits')),
    })),
    rollOver: update(({ context }) => ({
      rolledOverFrom: context.conversation,
      conversation: null,
      problem: null,
      warnings: [...context.warnings, 'The conversation was full, so this went to a new chat.'],
    })),
    park: update(({ context }) => ({
      // The reaper queues this job every few seconds; it only looks.
      jobId: context.holdsTab ? `${context.id}-look` : null,
      latchId: null,
      holdsAccount: context.problem !== null && problems[context.problem.code] !== 'decide',
    })),
    releaseAccount: update(() => ({ holdsAccount: false })),
    releaseTab: update(() => ({ holdsTab: false })),
    requeue: update(() => ({ jobId: null, holdsAccount: false, problem: null, endedAt: null, cancelRequested: false })),
    startAfresh: update(({ context, event }) => ({
      counts: fresh,
      tabVerified: false,
      deadlineAt: context.sent === 'yes' ? event.at + context.request.deadlineMs : null,
    })),
    distrustBackup: update(({ context }) => ({ sent: context.sent === 'yes' ? 'yes' : 'unknown', holdsTab: false })),
    clearProblem: update(() => ({ problem: null })),
    end: update(({ event }) => ({
      endedAt: event.at,
      jobId: null,
      latchId: null,
      holdsTab: false,
      holdsConversation: false,
      holdsAccount: false,
    })),
  },
});
