import { and, enqueueActions, not } from 'xstate';
import type { Problem } from './problems.ts';
import { roundSetup } from './setup.ts';
import { KEEPS_EVICTING, MAX_FRUITLESS } from './stalls.ts';

const setProblem = (params: Problem) => ({ type: 'setProblem', params }) as const;

const crashLoop = setProblem({
  code: 'crash_loop',
  message: 'The worker or the page crashed each time that it was tried.',
});
const unproven = setProblem({
  code: 'delivery_not_proven',
  message: 'It cannot be told whether the site took the prompt.',
});
const overdue = setProblem({
  code: 'deadline_exceeded',
  message: 'The deadline passed while the page was not responding.',
});
const refused = setProblem({
  code: 'send_not_accepted',
  message: 'The page did not send the prompt when it was told to.',
});
const restored = setProblem({
  code: 'delivery_not_proven',
  message: 'This round comes from a backup or a repaired Redis, and may have been sent since it was saved.',
});

const evicted = setProblem({
  code: 'extension_conflict',
  message: KEEPS_EVICTING,
});
const stalled = (what: string) => setProblem({ code: 'stalled', message: `${what}, ${MAX_FRUITLESS} times in a row.` });

/** The transitions for an event that makes a round repeat a step: it goes back to `target`, until that is fruitless. */
const setBack = <Target extends string>(target: Target, problem: ReturnType<typeof setProblem>) =>
  [
    {
      guard: and(['setBackTooOften', not('cancelRequested')]),
      target: 'needsHuman',
      actions: ['countSetback', problem],
    },
    { target, actions: 'countSetback' },
  ] as const;

/** The transitions for an error that has kept a round from starting, or from its tab. Until it lasts, there is none. */
const attemptFailed = [
  { guard: and(['cannotGoOn', not('cancelRequested')]), target: 'needsHuman', actions: 'noteFailedAttempt' },
  { guard: 'waitsUnannounced', actions: 'announceWait' },
] as const;

/** The transitions for a problem, in any step that holds the tab. The first whose guard passes is taken. */
const blocked = [
  { guard: 'cancelRequested', target: 'recovering', reenter: true },
  { guard: 'anotherHoldsAccount', target: 'queued', actions: ['coolAccount', 'releaseTab'] },
  { guard: 'needsPerson', target: 'needsHuman', actions: 'noteProblem' },
  { guard: 'mayWait', target: 'coolingDown', actions: ['noteProblem', 'coolAccount'] },
  { guard: 'mayRollOver', target: 'rollingOver' },
  { target: 'failed', actions: ['noteProblem', 'coolAccount'] },
] as const;

const resume = { target: 'recovering', reenter: true, actions: ['countCrash', 'noteLease'] } as const;

/** The transitions for a new lease in the middle of a step, which means that its last holder died or lost the page. */
const leasedAgain = [
  { guard: and(['wasEvicted', 'setBackTooOften', 'cancelRequested']), target: 'cancelled' },
  { guard: and(['wasEvicted', 'setBackTooOften']), target: 'needsHuman', actions: ['countSetback', evicted] },
  { guard: 'wasEvicted', target: 'recovering', reenter: true, actions: ['countSetback', 'noteLease'] },
  { guard: and(['crashesTooOften', 'cancelRequested']), target: 'cancelled' },
  { guard: and(['crashesTooOften', 'deliveryUnknown']), target: 'needsHuman', actions: unproven },
  { guard: 'crashesTooOften', target: 'failed', actions: crashLoop },
  { guard: 'hangsPastDeadline', target: 'failed', actions: overdue },
  resume,
] as const;

const fromBackup = [
  { guard: 'surelySent', target: 'queued', reenter: true, actions: 'distrustBackup' },
  { target: 'needsHuman', reenter: true, actions: ['distrustBackup', restored] },
] as const;

const holdingTab = {
  blocked,
  leased: leasedAgain,
  'attempt.failed': attemptFailed,
  restored: fromBackup,
  cancel: { actions: 'requestCancel' },
  'focus.seen': { actions: 'noteFocus' },
  'draft.saved': { actions: 'observe' },
  interrupted: { guard: 'cancelRequested', target: 'recovering', reenter: true },
} as const;

const waitingForAdmission = {
  admitted: { guard: 'isCandidate', target: 'leasing', actions: 'takeTab' },
  'attempt.failed': attemptFailed,
  restored: fromBackup,
  cancel: 'cancelled',
} as const;

const delivered = { target: 'awaiting', actions: 'noteDelivery' } as const;

const opening = {
  ...holdingTab,
  'tab.verified': { actions: 'noteVerified' },
  'files.carried': { actions: 'noteCarried' },
  'page.ready': 'preparing',
  'account.held': [
    { guard: 'cancelRequested', target: 'recovering' },
    { target: 'queued', actions: 'releaseTab' },
  ],
  // A person may have pressed Send on our draft.
  'delivery.proven': delivered,
  blocked: [
    {
      guard: and(['layoutKeepsFailing', not('anotherHoldsAccount'), not('cancelRequested')]),
      target: 'needsHuman',
      actions: 'noteProblem',
    },
    ...blocked,
  ],
} as const;

/** The transitions for proof that a send did not land. Only proof about the committed latch makes a round unsent. */
const ruledOut = [
  {
    guard: and(['isCurrentLatch', 'refusedTooOften', not('cancelRequested')]),
    target: 'failed',
    actions: ['noteNotSent', refused, 'noteProblem'],
  },
  { guard: and(['isCurrentLatch', 'hasProblem']), actions: ['countRefusal', 'noteNotSent', 'raiseProblem'] },
  {
    guard: and(['isCurrentLatch', 'setBackTooOften', not('cancelRequested')]),
    target: 'needsHuman',
    actions: ['noteNotSent', 'countSetback', stalled('The prompt was typed but could not be sent')],
  },
  {
    guard: 'isCurrentLatch',
    target: 'recovering',
    reenter: true,
    actions: ['countRefusal', 'countSetback', 'noteNotSent'],
  },
] as const;

const again = { target: 'queued', actions: 'resetForRetry' } as const;
const decisions = {
  retry: { guard: 'neverSent', ...again },
  recover: { guard: 'maybeSent', ...again },
  resend: { guard: and(['deliveryUnknown', 'hasPrompt']), target: 'queued', actions: ['noteNotSent', 'resetForRetry'] },
} as const;

export const roundMachine = roundSetup.createMachine({
  id: 'round',
  context: ({ input }) => input,
  initial: 'queued',
  states: {
    queued: {
      tags: 'awaitsAdmission',
      entry: 'requeue',
      on: { ...waitingForAdmission, 'parent.failed': { target: 'failed', actions: 'noteProblem' } },
    },

    leasing: {
      tags: 'holdsSlot',
      on: {
        leased: [
          { guard: 'neverSent', target: 'preflight', actions: 'noteLease' },
          { target: 'recovering', actions: 'noteLease' },
        ],
        'attempt.failed': attemptFailed,
        restored: fromBackup,
        cancel: 'cancelled',
      },
    },

    preflight: { tags: 'holdsSlot', entry: 'open', on: opening },

    preparing: {
      tags: 'holdsSlot',
      entry: 'compose',
      on: {
        ...holdingTab,
        'latch.armed': [
          { guard: 'cancelRequested', target: 'recovering' },
          { target: 'sending', actions: 'noteLatch' },
        ],
      },
    },

    // The only way in is from `preparing`, with a new latch: whoever finds a round here never clicks.
    sending: {
      tags: 'holdsSlot',
      entry: 'click',
      on: {
        ...holdingTab,
        'delivery.proven': delivered,
        'delivery.ruledOut': ruledOut,
      },
    },

    awaiting: {
      tags: 'holdsSlot',
      entry: ['releaseAccount', 'watch'],
      exit: ['resetCrashesIfStable', 'resetSetbacksIfStable'],
      on: {
        ...holdingTab,
        // Guards run before the exit action resets the crash count, so a stable round is let through here.
        leased: [{ guard: and(['ranStably', not('wasEvicted')]), ...resume }, ...leasedAgain],
        'conversation.seen': { actions: 'observe' },
        'limit.seen': { actions: 'coolAccount' },
        'page.lost': setBack('recovering', stalled('The conversation left the tab after it was opened')),
        'answer.finished': { target: 'capturing', actions: 'observe' },
      },
    },

    capturing: {
      tags: 'holdsSlot',
      entry: 'capture',
      on: {
        ...holdingTab,
        'answer.changed': setBack('awaiting', stalled('The answer looked finished but could not be read')),
        'answer.captured': { target: 'captured', actions: 'noteAnswer' },
      },
    },

    recovering: {
      tags: 'holdsSlot',
      entry: enqueueActions(({ context, enqueue }) => {
        if (context.cancelRequested) enqueue('withdraw');
        else if (context.sent === 'unknown') enqueue('settle');
        else if (context.sent === 'yes') enqueue('reopen');
      }),
      // This is tried before a raised event, so it must not overtake the problem that a rejected send raises.
      always: { guard: and(['mayStartOver', not('hasProblem')]), target: 'preflight' },
      on: {
        ...holdingTab,
        'delivery.proven': { guard: 'deliveryUnknown', ...delivered },
        'delivery.ruledOut': ruledOut,
        'conversation.reopened': { guard: 'surelySent', target: 'awaiting', actions: 'observe' },
        withdrawn: { guard: 'cancelRequested', target: 'cancelled', actions: 'noteWithdrawal' },
      },
    },

    rollingOver: { tags: 'holdsSlot', entry: ['rollOver', 'open'], on: opening },

    coolingDown: { tags: 'awaitsAdmission', entry: 'startCooldown', on: waitingForAdmission },

    needsHuman: {
      entry: 'park',
      on: {
        ...decisions,
        'draft.saved': { actions: 'observe' },
        'page.usable': { target: 'queued', actions: 'allowTrial' },
        restored: fromBackup,
        cancel: 'cancelled',
      },
    },

    captured: { type: 'final', entry: ['end', 'clearProblem'] },
    // It may have been retried since its backup was made.
    failed: { entry: 'end', on: { ...decisions, restored: { guard: 'neverSent', actions: 'distrustBackup' } } },
    cancelled: { entry: ['end', 'clearProblem'], on: { recover: decisions.recover } },
  },
});
