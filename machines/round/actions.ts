import type { ProblemCode } from './problems.ts';
import type { Round } from './record.ts';
import { takes } from './reduce.ts';
import { continuationIdOf, hasEnded, roundActions, type RoundAction } from './state.ts';

/** A round's parent: null if it is no longer stored, and undefined if it has none. */
export type Parent = Pick<Round, 'step' | 'conversation'> | null | undefined;

/** The failures of a turn that the site has ended. Another look at the conversation finds the same. */
const FINAL: ProblemCode[] = [
  'provider_error',
  'prompt_rejected',
  'answer_cut_off',
  'conversation_full',
  'model_verification_failed',
  'mode_not_run',
  'artifact_missing',
  'artifact_refused',
  'plan_missing',
  'source_audit_failed',
  'schema_mismatch',
  'extract_failed',
];

const hasPrompt = ({ request }: Round): boolean => request.sentinelFrom !== 'page';
const endedUnanswered = ({ step }: Pick<Round, 'step'>): boolean => step === 'failed' || step === 'cancelled';

/** Whether a round gets its conversation from its parent, and has yet to. */
export const dependsOnParent = ({ request, conversation, rolledOverFrom }: Round): boolean =>
  request.parentId !== null && !conversation && !rolledOverFrom;

function isAnswerFinal(round: Round): boolean {
  const { problem, sent, counts, request } = round;
  if (round.step !== 'failed' || sent !== 'yes' || !problem || !hasPrompt(round)) return false;
  // A limit that fails a round which has waits left came in place of the answer.
  return problem.code === 'rate_limited' ? counts.rateLimits < request.rateLimitRetries : FINAL.includes(problem.code);
}

/** What keeps a round from being followed on a site. Another site gets a transcript, and so needs no chat. */
export function obstacleToFollowing(
  round: Round,
  site = round.request.provider,
): 'unanswered' | 'temporary' | 'archived' | 'without an address' | undefined {
  const { step, request, conversation } = round;
  if (endedUnanswered(round)) return 'unanswered';
  if (site !== request.provider) return undefined;
  if (request.modes?.temporary) return 'temporary';
  if (request.modes?.archive) return 'archived';
  return step === 'captured' && !conversation ? 'without an address' : undefined;
}

/** Why the machine does not take a decision. */
function whyRefused({ step, sent }: Round, action: RoundAction): string {
  if (step === 'captured') return 'already answered';
  if (action === 'cancel') return 'already ended';
  if (!hasEnded(step) && step !== 'needsHuman') return 'still under way';
  if (sent === 'no') return step === 'cancelled' ? 'cancelled before the send' : 'never sent';
  return sent === 'yes' ? 'already sent' : 'perhaps already sent';
}

/**
 * Why an action cannot work, in words that go after a number of rounds, or undefined if it can. The commands also take
 * a retry or a recovery that is only futile, since a person may have changed the conversation on the site.
 */
export function whyNot(action: RoundAction, round: Round, parent?: Parent): string | undefined {
  const { step, sent, request, problem } = round;
  if (action === 'follow') {
    const obstacle = obstacleToFollowing(round);
    if (obstacle === 'unanswered' || step === 'needsHuman') return 'without an answer';
    return obstacle && 'in a chat that cannot be opened again';
  }
  if (action === 'ask_again') {
    if (!endedUnanswered(round) || !hasPrompt(round) || continuationIdOf(round)) return 'with nothing to ask again';
    return sent === 'unknown' ? 'perhaps already sent' : undefined;
  }
  if (!takes(round, action)) return whyRefused(round, action);
  if (action === 'recover' && isAnswerFinal(round)) return 'ended by the site, so that a look would find the same';
  if (action !== 'retry') return undefined;
  if (dependsOnParent(round) && (parent === null || (parent && endedUnanswered(parent))))
    return 'following a round that has no answer';
  if (dependsOnParent(round) && parent?.step === 'captured' && !parent.conversation && !request.transcript)
    return 'following a chat that cannot be opened again';
  if (problem?.code === 'tab_gone') return 'meant for a tab that has closed';
  return problem?.code === 'sentinel_reused' ? 'marked with a sentinel that is taken' : undefined;
}

/** The actions that can work now, the likeliest remedy first. */
export const actionsFor = (round: Round, parent?: Parent): RoundAction[] =>
  roundActions.filter((action) => !whyNot(action, round, parent));
