import { assign, raise, setup } from 'xstate';
import { effects, type Effect, type Observed, type StampedEvent } from './events.ts';
import * as policy from './policy.ts';
import { problems, type Problem } from './problems.ts';
import type { RoundContext } from './record.ts';
import { candidatesOf, focusDiffers } from './state.ts';

export type Tag = 'awaitsAdmission' | 'holdsSlot';

interface Args {
  context: RoundContext;
  event: StampedEvent;
}

const update = (change: (args: Args) => Partial<RoundContext>) =>
  assign<RoundContext, StampedEvent, undefined, StampedEvent, never>(change);

const problemOf = ({ event }: Args): Problem | undefined => ('problem' in event ? event.problem : undefined);
const codeOf = (args: Args): string | undefined => problemOf(args)?.code;
const remedyOf = (args: Args): string | undefined => {
  const problem = problemOf(args);
  return problem && problems[problem.code];
};

function observed({ context, event }: Args): Partial<RoundContext> {
  const { conversation, model, fallback = [], warnings = [] } = event as Observed;
  return {
    // The first lasting address is the round's own: a tab that wanders off does not change it.
    conversation: context.conversation ?? conversation ?? null,
    model: model ?? context.model,
    fallback: [...new Set([...context.fallback, ...fallback])],
    warnings: [...new Set([...context.warnings, ...warnings])],
  };
}

const incremented = ({ counts }: RoundContext, name: keyof RoundContext['counts']): Partial<RoundContext> => ({
  counts: { ...counts, [name]: counts[name] + 1 },
});

const zeroCounts = { crashes: 0, refusedSends: 0, rateLimits: 0 };

/** A click that a crash forestalled is not the page's doing, and rate limits have a count of their own. */
const isRefusal = (args: Args): boolean =>
  args.event.type === 'delivery.ruledOut' && args.event.proof !== 'never_clicked' && codeOf(args) !== 'rate_limited';

/** The round's vocabulary. An effect is a name and no more: the engine runs it once its step is committed. */
export const roundSetup = setup({
  types: { context: {} as RoundContext, events: {} as StampedEvent, input: {} as RoundContext, tags: {} as Tag },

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
    ranStably: ({ context, event }) => policy.ranStably(context, event.at),
    hangsPastDeadline: ({ context, event }) =>
      event.type === 'leased' && !!event.pageHung && context.counts.crashes > 0 && policy.isOverdue(context, event.at),
    refusedTooOften: (args) => isRefusal(args) && args.context.counts.refusedSends + 1 >= policy.MAX_REFUSED_SENDS,
    hasProblem: (args) => problemOf(args) !== undefined,
    anotherHoldsAccount: (args) =>
      args.event.account.heldByAnother &&
      args.context.sent === 'no' &&
      (remedyOf(args) === 'signIn' || remedyOf(args) === 'wait' || codeOf(args) === 'layout_changed'),
    needsPerson: (args) => remedyOf(args) === 'signIn' || remedyOf(args) === 'decide',
    layoutKeepsFailing: (args) =>
      codeOf(args) === 'layout_changed' && args.event.account.layoutFailures >= policy.LAYOUT_FAILURES_BEFORE_HOLD,
    mayWait: (args) =>
      codeOf(args) === 'site_unreachable' ||
      (codeOf(args) === 'rate_limited' && args.context.counts.rateLimits < args.context.request.rateLimitRetries),
    mayRollOver: (args) => {
      const { sent, request, conversation, rolledOverFrom } = args.context;
      return (
        codeOf(args) === 'conversation_full' &&
        sent === 'no' &&
        request.mayRollOver &&
        !!conversation &&
        !rolledOverFrom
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
    countCrash: update(({ context }) => incremented(context, 'crashes')),
    forgiveOldCrashes: update(({ context, event }) =>
      policy.ranStably(context, event.at) ? { counts: { ...context.counts, crashes: 0 } } : {},
    ),
    observe: update(observed),
    noteLatch: update(({ event }) =>
      'latchId' in event ? { latchId: event.latchId, sent: 'unknown', pinned: true } : {},
    ),
    noteSelection: update(({ event }) => ({ selection: ('selection' in event && event.selection) || null })),
    noteCarried: update((args) => ({
      ...observed(args),
      carried: args.event.type === 'files.carried' ? args.event.files : [],
    })),
    noteDelivery: update((args) => ({
      ...observed(args),
      sent: 'yes',
      latchId: null,
      acceptedAt: args.event.at,
      deadlineAt: args.event.at + args.context.request.deadlineMs,
      counts: { ...args.context.counts, crashes: 0 },
    })),
    noteNotSent: update(() => ({ sent: 'no', latchId: null })),
    countRefusal: update((args) => (isRefusal(args) ? incremented(args.context, 'refusedSends') : {})),
    raiseProblem: raise(({ event }) => ({ ...event, type: 'blocked' }) as StampedEvent),
    noteProblem: update((args) => ({
      problem: problemOf(args) ?? args.context.problem,
      answer: ('partial' in args.event ? args.event.partial : undefined) ?? args.context.answer,
    })),
    setProblem: assign<RoundContext, StampedEvent, Problem, StampedEvent, never>((_, problem) => ({ problem })),
    noteAnswer: update((args) => ({ ...observed(args), answer: 'answer' in args.event ? args.event.answer : null })),
    noteWithdrawal: update((args) => {
      if (args.event.type !== 'withdrawn') return {};
      const { context, event } = args;
      // With no latch there is nothing that could have been ruled out.
      const counts = event.sent === 'yes' || context.latchId !== null;
      return { ...observed(args), sent: counts ? event.sent : context.sent, answer: event.partial ?? context.answer };
    }),
    requestCancel: update(() => ({ cancelRequested: true })),
    coolAccount: update((args) =>
      remedyOf(args) === 'wait' || args.event.type === 'limit.seen'
        ? { coolUntil: args.event.at + policy.pauseFor(codeOf(args), args.context) }
        : {},
    ),
    waitOutside: update((args) => ({
      jobId: null,
      holdsAccount: true,
      ...(codeOf(args) === 'rate_limited' && incremented(args.context, 'rateLimits')),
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
      counts: zeroCounts,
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
