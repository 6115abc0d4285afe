import type { Effect, RoundEvent } from '../../machines/round/events.ts';
import { problems, type ProblemCode } from '../../machines/round/problems.ts';
import { roundSchema, type Round, type Step } from '../../machines/round/record.ts';
import type { Reduction } from '../../machines/round/reduce.ts';
import { MAX_FRUITLESS } from '../../machines/round/stalls.ts';
import { hasEnded } from '../../machines/round/state.ts';
import { awaitsAdmission, holdsSlot } from '../../machines/round/tags.ts';
import * as given from './rounds.ts';

const { LATCH, answer, chat, partial, problem } = given;
const exactSchema = roundSchema.strict();
const codes = Object.keys(problems) as ProblemCode[];
const proofs = ['never_clicked', 'click_blocked', 'none_left'] as const;

/** Typed by event, so that a new one cannot be left out. */
const samples: { [Type in RoundEvent['type']]: Omit<Extract<RoundEvent, { type: Type }>, 'type'>[] } = {
  admitted: [{ profile: 'desk', tabId: 1, jobId: 'job-1', conversation: null }],
  'parent.failed': [{ problem: problem('parent_failed') }],
  'attempt.failed': ['internal', 'browser_unreachable', 'extension_conflict', 'debugging_cancelled'].map((code) => ({
    code,
    message: 'No.',
    attempts: MAX_FRUITLESS,
  })),
  leased: [{}, { pageHung: true }, { wasEvicted: true }],
  'tab.verified': [{}],
  'draft.saved': [{ warnings: ['Saved.'] }],
  'files.carried': [{ files: [], warnings: ['Saved.'] }],
  'focus.seen': [{ focus: { windowId: 1, tabId: 2, shown: ['front'] } }],
  'page.ready': [{}],
  'account.held': [{}],
  'latch.armed': [{ latchId: LATCH }],
  'delivery.proven': [{}, { conversation: chat, model: 'a-model', warnings: ['Altered.'] }],
  'delivery.ruledOut': [
    { latchId: 'an-earlier-latch', proof: 'never_clicked' },
    ...proofs.map((proof) => ({ latchId: LATCH, proof })),
    ...(['rate_limited', 'conversation_full', 'signed_out', 'prompt_rejected'] as const).map((code) => ({
      latchId: LATCH,
      proof: 'rejected' as const,
      problem: problem(code),
    })),
  ],
  'conversation.seen': [{ conversation: chat }],
  'conversation.reopened': [{}],
  'limit.seen': [{}],
  'answer.finished': [{}],
  'answer.changed': [{}],
  'answer.captured': [{ answer }],
  blocked: [...codes.map((code) => ({ problem: problem(code) })), { problem: problem('answer_cut_off'), partial }],
  'page.lost': [{}],
  'page.usable': [{}],
  interrupted: [{}],
  withdrawn: [{ sent: 'no' }, { sent: 'unknown' }, { sent: 'yes', partial }],
  cancel: [{}],
  retry: [{}],
  recover: [{}],
  resend: [{}],
  restored: [{}],
};

export const eventsByType = Object.entries(samples).map(([type, variants]) =>
  variants.map((variant) => ({ type, ...variant }) as RoundEvent),
);
export const everyEvent = eventsByType.flat();
export const everyAccount = [
  given.freeAccount,
  { heldByAnother: true, layoutFailures: 0 },
  { heldByAnother: false, layoutFailures: 2 },
];

export interface Move extends Reduction {
  before: Round;
  event: RoundEvent;
}

const stepsOf: Record<Effect, Step[]> = {
  open: ['preflight', 'rollingOver'],
  compose: ['preparing'],
  click: ['sending'],
  settle: ['recovering'],
  reopen: ['recovering'],
  withdraw: ['recovering'],
  watch: ['awaiting'],
  capture: ['capturing'],
};

function provesUnsent({ before, event }: Move): boolean {
  if (before.sent !== 'unknown') return false;
  if (event.type === 'delivery.ruledOut') return event.latchId === before.latchId;
  // A withdrawal reports what became of the current latch, so there must be one.
  return event.type === 'resend' || (event.type === 'withdrawn' && event.sent === 'no' && before.latchId !== null);
}

/** What holds for every move of the machine. */
export const laws: Record<string, (move: Move) => boolean> = {
  'the result can be stored and read back': ({ round }) => exactSchema.safeParse(round).success,

  'nothing changes a captured round': ({ before }) => before.step !== 'captured',

  'only a newly armed latch, on a round that was not sent, names a click': ({ before, event, round, effect }) =>
    effect !== 'click' ||
    (before.step === 'preparing' &&
      before.sent === 'no' &&
      before.latchId === null &&
      event.type === 'latch.armed' &&
      round.latchId === event.latchId &&
      round.sent === 'unknown'),

  'only proof about the current latch, or `resend`, makes a round unsent again': (move) =>
    move.round.sent !== 'no' || move.before.sent === 'no' || provesUnsent(move),

  'a round that was sent stays sent': ({ before, round }) => before.sent !== 'yes' || round.sent === 'yes',

  'a round that may have been sent is never typed': ({ round, effect }) =>
    round.sent === 'no' || (effect !== 'open' && effect !== 'compose'),

  'an effect is named only in its own step': ({ round, effect }) => !effect || stepsOf[effect].includes(round.step),

  'a step that holds a tab is entered with something to do': ({ before, round, effect }) =>
    round.step === before.step || round.step === 'leasing' || !holdsSlot(round) || effect !== undefined,

  'an unfinished round has a job, awaits admission or is parked with a reason': ({ round }) => {
    if (holdsSlot(round)) return round.jobId !== null && round.holdsTab;
    if (awaitsAdmission(round)) return round.jobId === null;
    return hasEnded(round.step) || round.problem !== null;
  },

  'an ended round holds nothing': ({ round }) =>
    hasEnded(round.step)
      ? round.endedAt !== null && !(round.jobId || round.holdsTab || round.holdsConversation || round.holdsAccount)
      : round.endedAt === null,

  'a failed round says why': ({ round }) => round.step !== 'failed' || round.problem !== null,

  'a captured round was sent, and has an answer with proof': ({ round }) =>
    round.step !== 'captured' || (round.sent === 'yes' && !!round.answer?.proof),

  'a text that was kept is not forgotten': ({ before, round }) => before.answer === null || round.answer !== null,

  'a round that is being cancelled is not clicked': ({ before, effect }) =>
    !before.cancelRequested || effect !== 'click',
};
