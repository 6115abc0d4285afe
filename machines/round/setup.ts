import { assertEvent, assign, raise, setup } from 'xstate';
import { effects, type Effect, type Limit, type Observed, type StampedEvent } from './events.ts';
import * as policy from './policy.ts';
import { problems, type Problem } from './problems.ts';
import { zeroCounts, type RoundContext } from './record.ts';
import * as stalls from './stalls.ts';
import { candidatesOf, focusDiffers } from './state.ts';

export type Tag = 'awaitsAdmission' | 'holdsSlot';

interface Args {
  context: RoundContext;
  event: StampedEvent;
}

const update = (change: (args: Args) => Partial<RoundContext>) =>
  assign<RoundContext, StampedEvent, undefined, StampedEvent, never>(change);

const problemOf = ({ event }: Args): Problem | undefined => ('problem' in event ? event.problem : undefined);
const limitOf = ({ event }: Args): Limit => event as Limit;
const codeOf = (args: Args): string | undefined => problemOf(args)?.code;
const remedyOf = (args: Args): string | undefined => {
  const problem = problemOf(args);
  return problem && problems[problem.code];
};

/** Merges what an event saw of the conversation into the round. */
function observed(context: RoundContext, seen: Observed): Partial<RoundContext> {
  const { conversation, model, fallback = [], warnings = [] } = seen;
  return {
    // The round keeps its first conversation, even if the tab later goes to another.
    conversation: context.conversation ?? conversation ?? null,
    model: model ?? context.model,
    fallback: [...new Set([...context.fallback, ...fallback])],
    warnings: [...new Set([...context.warnings, ...warnings])],
  };
}

const incremented = ({ counts }: RoundContext, name: keyof RoundContext['counts']): Partial<RoundContext> => ({
  counts: { ...counts, [name]: counts[name] + 1 },
});

const withCounts = ({ counts }: RoundContext, changes: Partial<RoundContext['counts']>): Partial<RoundContext> => ({
  counts: { ...counts, ...changes },
});

/** Whether the page refused the send. A crash before the click is no refusal, and rate limits have their own count. */
function isRefusal({ event }: Args): boolean {
  assertEvent(event, 'delivery.ruledOut');
  return event.proof !== 'never_clicked' && event.problem?.code !== 'rate_limited';
}

/** The guards and actions of the round's machine. An effect is an empty action: a worker runs it after the commit. */
export const roundSetup = setup({
  types: { context: {} as RoundContext, events: {} as StampedEvent, input: {} as RoundContext, tags: {} as Tag },

  guards: {
    isCandidate: ({ context, event }) => {
      assertEvent(event, 'admitted');
      return candidatesOf(context).includes(event.profile);
    },
    neverSent: ({ context }) => context.sent === 'no',
    maybeSent: ({ context }) => context.sent !== 'no',
    surelySent: ({ context }) => context.sent === 'yes',
    deliveryUnknown: ({ context }) => context.sent === 'unknown',
    hasPrompt: ({ context }) => context.request.sentinelFrom !== 'page',
    cancelRequested: ({ context }) => context.cancelRequested,
    mayStartOver: ({ context }) => context.sent === 'no' && !context.cancelRequested,
    isCurrentLatch: ({ context, event }) => {
      assertEvent(event, 'delivery.ruledOut');
      return event.latchId === context.latchId;
    },
    crashesTooOften: ({ context }) => context.counts.crashes >= policy.MAX_CRASHES,
    ranStably: ({ context, event }) => policy.ranStably(context, event.at),
    hangsPastDeadline: ({ context, event }) => {
      assertEvent(event, 'leased');
      return !!event.pageHung && context.counts.crashes > 0 && policy.isOverdue(context, event.at);
    },
    wasEvicted: ({ event }) => event.type === 'leased' && !!event.wasEvicted,
    setBackTooOften: ({ context, event }) => stalls.setbacksOf(context, event.at) + 1 >= stalls.MAX_FRUITLESS,
    cannotGoOn: ({ event }) => {
      assertEvent(event, 'attempt.failed');
      return stalls.isLasting(event) && !stalls.isWaitedOut(event.code);
    },
    waitsUnannounced: ({ context, event }) => {
      assertEvent(event, 'attempt.failed');
      return stalls.isLasting(event) && stalls.isWaitedOut(event.code) && !stalls.hasWaitedLong(context);
    },
    refusedTooOften: (args) => isRefusal(args) && args.context.counts.refusedSends + 1 >= policy.MAX_REFUSED_SENDS,
    hasProblem: (args) => problemOf(args) !== undefined,
    anotherHoldsAccount: (args) =>
      args.event.account.heldByAnother &&
      args.context.sent === 'no' &&
      (remedyOf(args) === 'signIn' || remedyOf(args) === 'wait' || codeOf(args) === 'layout_changed'),
    needsPerson: (args) => !['wait', 'fail', undefined].includes(remedyOf(args)),
    layoutKeepsFailing: (args) =>
      codeOf(args) === 'layout_changed' && args.event.account.layoutFailures >= policy.LAYOUT_FAILURES_BEFORE_HOLD,
    mayWait: (args) =>
      codeOf(args) === 'site_unreachable' ||
      (codeOf(args) === 'rate_limited' &&
        !limitOf(args).endedTurn &&
        args.context.counts.rateLimits < args.context.request.rateLimitRetries),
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

    takeTab: update(({ context, event }) => {
      assertEvent(event, 'admitted');
      return {
        request: { ...context.request, profile: event.profile },
        tabId: event.tabId,
        jobId: event.jobId,
        conversation: context.conversation ?? event.conversation,
        holdsTab: true,
        holdsConversation: true,
        resumed: true,
        problem: null,
      };
    }),
    noteLease: update(({ event }) => ({ leasedAt: event.at })),
    noteVerified: update(() => ({ tabVerified: true })),
    noteFocus: update(({ context: { focus }, event }) => {
      assertEvent(event, 'focus.seen');
      const before = focus?.before ?? event.focus;
      return {
        focus: { before, after: event.focus, hasMoved: !!focus?.hasMoved || focusDiffers(before, event.focus) },
      };
    }),
    countCrash: update(({ context }) => incremented(context, 'crashes')),
    countSetback: update(({ context, event }) =>
      withCounts(context, { setbacks: stalls.setbacksOf(context, event.at) + 1 }),
    ),
    resetSetbacksIfStable: update(({ context, event }) =>
      withCounts(context, { setbacks: stalls.setbacksOf(context, event.at) }),
    ),
    allowTrial: update(({ context }) =>
      withCounts(context, {
        setbacks: Math.min(context.counts.setbacks, stalls.MAX_FRUITLESS - stalls.TRIAL_SETBACKS),
      }),
    ),
    announceWait: update(({ context }) => withCounts(context, { waits: stalls.MAX_FRUITLESS })),
    noteFailedAttempt: update(({ context, event }) => {
      assertEvent(event, 'attempt.failed');
      return { problem: stalls.problemOfAttempt(event, context.jobId !== null) };
    }),
    resetCrashesIfStable: update(({ context, event }) =>
      policy.ranStably(context, event.at) ? { counts: { ...context.counts, crashes: 0 } } : {},
    ),
    observe: update(({ context, event }) => {
      assertEvent(event, ['draft.saved', 'conversation.seen', 'conversation.reopened', 'answer.finished']);
      return observed(context, event);
    }),
    noteLatch: update(({ context, event }) => {
      assertEvent(event, 'latch.armed');
      const { latchId, selection = null } = event;
      return { ...observed(context, event), latchId, selection, sent: 'unknown', pinned: true };
    }),
    noteCarried: update(({ context, event }) => {
      assertEvent(event, 'files.carried');
      return { ...observed(context, event), carried: event.files };
    }),
    noteDelivery: update(({ context, event }) => {
      assertEvent(event, 'delivery.proven');
      return {
        ...observed(context, event),
        sent: 'yes',
        latchId: null,
        acceptedAt: event.at,
        deadlineAt: event.at + context.request.deadlineMs,
        ...withCounts(context, { crashes: 0, setbacks: 0, waits: 0 }),
      };
    }),
    noteNotSent: update(() => ({ sent: 'no', latchId: null })),
    countRefusal: update((args) => (isRefusal(args) ? incremented(args.context, 'refusedSends') : {})),
    raiseProblem: raise(({ event }) => {
      assertEvent(event, 'delivery.ruledOut');
      const { problem, resetsAt, at, account } = event;
      return { type: 'blocked' as const, problem: problem!, resetsAt, at, account };
    }),
    noteProblem: update(({ context, event }) => {
      assertEvent(event, ['blocked', 'parent.failed', 'delivery.ruledOut']);
      const partial = event.type === 'blocked' ? event.partial : undefined;
      return { problem: event.problem ?? context.problem, answer: partial ?? context.answer };
    }),
    setProblem: assign<RoundContext, StampedEvent, Problem, StampedEvent, never>(({ event }, problem) => {
      const last = event.type === 'leased' && event.lastError ? ` The last error: ${event.lastError}` : '';
      return { problem: { ...problem, message: problem.message + last } };
    }),
    noteAnswer: update(({ context, event }) => {
      assertEvent(event, 'answer.captured');
      return { ...observed(context, event), answer: event.answer };
    }),
    noteWithdrawal: update(({ context, event }) => {
      assertEvent(event, 'withdrawn');
      // With no latch there is nothing that could have been ruled out.
      const isProven = event.sent === 'yes' || context.latchId !== null;
      return {
        ...observed(context, event),
        sent: isProven ? event.sent : context.sent,
        answer: event.partial ?? context.answer,
      };
    }),
    requestCancel: update(() => ({ cancelRequested: true })),
    coolAccount: update((args) =>
      remedyOf(args) === 'wait' || args.event.type === 'limit.seen'
        ? { coolUntil: policy.cooldownEnd(codeOf(args), args.context, args.event.at, limitOf(args).resetsAt) }
        : {},
    ),
    startCooldown: update((args) => ({
      jobId: null,
      holdsAccount: true,
      ...incremented(args.context, codeOf(args) === 'rate_limited' ? 'rateLimits' : 'waits'),
    })),
    rollOver: update(({ context }) => ({
      rolledOverFrom: context.conversation,
      conversation: null,
      problem: null,
      warnings: [...context.warnings, 'The conversation was full, so this went to a new chat.'],
    })),
    park: update(({ context, event }) => {
      const remedy = context.problem ? problems[context.problem.code] : 'decide';
      // If no tab of ours can be used, each queued round would open one and leave it.
      const hitsEveryTab = !context.request.tab && event.account.layoutFailures >= policy.LAYOUT_FAILURES_BEFORE_HOLD;
      return {
        // The reaper queues this job every few seconds. It only checks the page.
        jobId: context.holdsTab ? `${context.id}-look` : null,
        // A page that we were shut out of still has its latch, which can prove that nothing was sent.
        latchId: remedy === 'attach' || remedy === 'allow' ? context.latchId : null,
        holdsAccount: remedy === 'attach' ? hitsEveryTab : remedy !== 'decide',
      };
    }),
    releaseAccount: update(() => ({ holdsAccount: false })),
    releaseTab: update(() => ({ holdsTab: false })),
    requeue: update(() => ({ jobId: null, holdsAccount: false, problem: null, endedAt: null, cancelRequested: false })),
    resetForRetry: update(({ context, event }) => ({
      counts: zeroCounts,
      // Without its latch, a recovered round can never be proven unsent, and so never sends.
      latchId: null,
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
