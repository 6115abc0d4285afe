import type { Limit } from '../../../machines/round/events.ts';
import { problems, type Problem } from '../../../machines/round/problems.ts';
import type { Round } from '../../../machines/round/record.ts';
import { nonceOf } from '../../../machines/round/sentinel.ts';
import { NOTHING, type PageSnapshot, type Notice } from '../../../src/browser/injected/chat/types.ts';
import type { Provider } from '../../../src/providers/provider.ts';
import type { Reading, ReplyStatus } from '../../../src/providers/wire/types.ts';
import { isSilent } from '../network-witness.ts';
import { conversationIn, pageProblem, problemFrom } from '../navigation.ts';
import { DOUBT_MS, finishedAfterMs, type FinishEvidence } from './finish-rule.ts';

export interface Observations {
  reading: Reading;
  /** The id of our message in the request that carried it. */
  sentMessageId: string | undefined;
  streamIsOpen: boolean;
  /** A stream of this turn has ended, and the page has no request or socket open on which more could come. */
  hasNothingOpen: boolean;
  /** The page asks one address again and again, and may get the answer so. */
  isPolling?: boolean;
  /** Undefined when the page was not asked, or did not answer. */
  snapshot: PageSnapshot | undefined;
  /** Undefined unless that snapshot shows our turn. */
  evidence: FinishEvidence | undefined;
}

/** What the witnesses say now. It counts once it has stood unchanged for `stableMs`. */
export type Verdict = { stableMs: number } & (
  { kind: 'finished' | 'working' | 'lost' | 'unproven' } | { kind: 'blocked'; problem: Problem; limit?: Limit }
);

/** How long a page may be inconsistent, since it changes its address and its content one after the other. */
const TRANSITION_MS = 2000;
/** How long a first word may take on a channel that stays open whether or not anything is to come. */
const FIRST_WORD_MS = 120_000;
/** How long images must stay unchanged. One may be replaced by a sharper one, or joined by another. */
const IMAGE_MS = 1500;
/** How long a finished answer waits for its conversation to get an address. */
const LASTING_ADDRESS_MS = 20_000;
/** How long a limit waits for its reset time, which may come in an event of its own. */
const RESET_TIME_MS = 250;
const MAX_ERROR_CHARS = 300;

/** What the page and the traffic disagree about, if anything. */
function disagreement(
  provider: Provider,
  round: Round,
  { reading, sentMessageId, snapshot }: Observations,
): string | undefined {
  if (!snapshot?.turn) return undefined;
  const { messageId, answer } = snapshot.turn;
  const differ = (one?: string | null, other?: string | null): boolean => !!one && !!other && one !== other;
  const conversations = [conversationIn({ provider }, snapshot)?.id, reading.conversationId, round.conversation?.id];
  if (new Set(conversations.filter(Boolean)).size > 1) return 'conversation';
  if (differ(messageId, sentMessageId)) return 'message';
  if (reading.status !== 'finished' || !answer) return undefined;
  if (answer.id && reading.messageIds.length > 0 && !reading.messageIds.includes(answer.id)) return 'answer';
  return answer.id === reading.messageIds.at(-1) && differ(answer.model, reading.model) ? 'model' : undefined;
}

/** Whether the turn is over and its images have loaded. Such a turn may have no sentinel, so a checked image is its proof. */
export function showsImages({ turn }: PageSnapshot): boolean {
  return !!turn && !turn.generating && !turn.notice && turn.images.length > 0 && !turn.images.includes('');
}

/** The addresses at which the stream's images can be fetched. */
export const streamedImages = ({ images }: Reading): string[] => images.filter((url) => /^(https|data):/.test(url));

/** The turn has ended with images and no text, on a site where no selector finds images in the page. */
export function hasOnlyStreamedImages({ page }: Provider, reading: Reading): boolean {
  const hasNoText = reading.status === 'no_text' && !reading.text.trim();
  return hasNoText && page.modes.image === NOTHING && streamedImages(reading).length > 0;
}

/** Whether an app builder shows that its build is over. It may omit the sentinel, so the checked zip is the proof. */
export function showsApp({ products }: Provider, { turn, fallback }: PageSnapshot): boolean {
  // Any row of controls may pass for an action bar, so one that the fallback found does not count.
  const saysSo = !!turn?.hasActions && !fallback.includes('finished');
  return !!products.exportSteps && saysSo && !turn.generating && !turn.notice;
}

/** The problem for a notice in place of the answer. Signing in would not remove it, so the round fails and does not wait. */
function problemInTurn(provider: Provider, notice: Notice): Problem {
  const problem = problemFrom(provider, notice);
  if (problems[problem.code] !== 'signIn') return problem;
  const advice = `Run \`surf login ${provider.name}\`, then ask again.`;
  return { code: 'prompt_rejected', message: `${problem.message} ${advice} It answered: ${notice.text}` };
}

/** A failure's status by the site's known notices, whose words tell a limit from an error better than most streams do. */
function statusByWords({ page }: Provider, { status, error }: Reading): ReplyStatus {
  if (!error || (status !== 'failed' && status !== 'limited')) return status;
  const rule = page.signs.find(({ scope, text }) => scope === 'turn' && text && new RegExp(text, 'i').test(error));
  const byCode: Record<string, ReplyStatus> = {
    rate_limited: 'limited',
    conversation_full: 'conversation_full',
    provider_error: 'failed',
  };
  return byCode[rule?.code ?? ''] ?? status;
}

/** The problem with which the site's stream has ended the turn, if any. */
function problemInStream({ title }: Provider, { status, error }: Reading): Problem | undefined {
  const words = error ? ` It says: ${error.slice(0, MAX_ERROR_CHARS).toWellFormed()}` : '';
  const cutOff: Problem = { code: 'answer_cut_off', message: 'The answer was stopped or cut off before its end.' };
  const byStatus: Partial<Record<ReplyStatus, Problem>> = {
    cut_off: cutOff,
    stopped: cutOff,
    refused: { code: 'prompt_rejected', message: `${title} declined to answer.${words}` },
    prompt_too_long: { code: 'prompt_rejected', message: `${title} refused the prompt as too long.${words}` },
    conversation_full: {
      code: 'conversation_full',
      message: `The conversation has reached its maximum length.${words}`,
    },
    limited: { code: 'rate_limited', message: `${title} answered with a limit. Ask again once it has lifted.${words}` },
    failed: { code: 'provider_error', message: `${title} reported an error.${words}` },
  };
  return byStatus[status];
}

/** The verdict of the site's own stream, once that has said how the turn ended. */
function endingIn(provider: Provider, { request }: Round, { reading, snapshot }: Observations): Verdict | undefined {
  if (reading.status === 'finished') {
    // Without the sentinel, the page is given time to draw any text that the stream's reader missed.
    if (reading.text.includes(nonceOf(request.sentinel))) return { kind: 'finished', stableMs: 0 };
    return { kind: 'finished', stableMs: snapshot?.turn?.generating ? TRANSITION_MS : TRANSITION_MS / 4 };
  }
  if (hasOnlyStreamedImages(provider, reading)) return { kind: 'finished', stableMs: 0 };
  const status = statusByWords(provider, reading);
  const problem = problemInStream(provider, { ...reading, status });
  if (status !== 'limited') return problem && { kind: 'blocked', problem, stableMs: 0 };
  const resetsAt = reading.resetsAt ?? (reading.retryAfterMs === null ? undefined : Date.now() + reading.retryAfterMs);
  return { kind: 'blocked', problem: problem!, limit: { resetsAt, endedTurn: true }, stableMs: RESET_TIME_MS };
}

/** Decides how the turn stands, from the traffic and the page. Either can finish a round, but mere silence never does. */
export function judge(provider: Provider, round: Round, observations: Observations): Verdict {
  const { reading, streamIsOpen, snapshot, evidence } = observations;
  const { graceMs } = round.request;
  const blocked = (problem: Problem, stableMs = 0): Verdict => ({ kind: 'blocked', problem, stableMs });
  const working: Verdict = { kind: 'working', stableMs: Infinity };

  const subject = disagreement(provider, round, observations);
  if (subject)
    return blocked(
      { code: 'witness_mismatch', message: `The page and its traffic disagree about the ${subject}.` },
      TRANSITION_MS,
    );
  const ending = endingIn(provider, round, observations);
  if (ending) return ending;
  if (!snapshot) return working;

  const { turn } = snapshot;
  if (!turn) {
    if (streamIsOpen && !isSilent(reading)) return working;
    const problemOnPage = pageProblem({ provider }, snapshot);
    const needsPerson = problemOnPage?.code === 'signed_out' || problemOnPage?.code === 'human_check';
    return needsPerson
      ? blocked(problemOnPage, TRANSITION_MS)
      : { kind: 'lost', stableMs: streamIsOpen ? graceMs : TRANSITION_MS };
  }
  const finishedMs = evidence ? finishedAfterMs(evidence) : Infinity;
  if (finishedMs < Infinity) {
    const hasAddress = !provider.hasAddresses || (round.conversation ?? conversationIn({ provider }, snapshot));
    return { kind: 'finished', stableMs: Math.max(finishedMs, hasAddress ? 0 : Math.min(graceMs, LASTING_ADDRESS_MS)) };
  }
  if (turn.notice?.code === 'stream_lost') return { kind: 'lost', stableMs: graceMs / 4 };
  if (turn.notice) return blocked(problemInTurn(provider, turn.notice), streamIsOpen ? TRANSITION_MS : 0);
  const hasNoSentinel = evidence?.sentinel !== 'whole';
  if (hasNoSentinel && showsApp(provider, snapshot))
    return { kind: 'finished', stableMs: streamIsOpen ? graceMs : Math.min(graceMs, IMAGE_MS) };
  if (hasNoSentinel && showsImages(snapshot) && !streamIsOpen)
    return { kind: 'finished', stableMs: turn.answer ? graceMs : Math.min(graceMs, IMAGE_MS) };
  // A page may keep its Stop for good after an error. Where it could be loaded again, the reload at the deadline will do.
  const isStuck = !!turn.answer && observations.hasNothingOpen && !provider.hasAddresses;
  if (streamIsOpen || (turn.generating && !isStuck) || evidence?.flow === 'running') return working;
  const isListening = evidence?.flow === 'unsure' || (evidence?.flow === 'unseen' && observations.isPolling);
  const mayComeLate = isListening || evidence?.isLoading || turn.isLocked || turn.generating;
  return { kind: 'unproven', stableMs: Math.max(graceMs, mayComeLate ? (turn.answer ? DOUBT_MS : FIRST_WORD_MS) : 0) };
}
