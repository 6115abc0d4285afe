import type { Limit, Observed } from '../../../machines/round/events.ts';
import type { Problem } from '../../../machines/round/problems.ts';
import { withSentinel } from '../../../machines/round/sentinel.ts';
import type { PageSnapshot } from '../../../src/browser/injected/chat/types.ts';
import { crashWindow } from '../../../src/base/crash-window.ts';
import { isBorrowed } from '../named-tab.ts';
import { conversationIn, hasTurnedUnreadable, pageProblem, problemFrom, startUrl } from '../navigation.ts';
import { blocked, waitForSnapshot, pollTab, type Outcome, type EffectContext } from '../effect-context.ts';
import { searchAccount } from '../find-conversation.ts';
import { releaseLatch, cleanUpPage } from '../cleanup.ts';

/** Whether the site has surely taken the message. The page shows it before then, so showing it is not enough. */
function wasTaken({ network, round }: EffectContext, { turn, latch }: PageSnapshot): boolean {
  if (network.sentMessage) return true;
  if (!turn || (network.sends.requests.length > 0 && network.showsNoDelivery)) return false;
  const loadedFromTheSite = latch === null || round.latchId === null;
  return (
    !!network.sends.accepted ||
    network.sends.wentBySocket ||
    (!!turn.answer?.chars && turn.answer.isSure) ||
    loadedFromTheSite
  );
}

/** Whether the refused request may not be the send, but one for a title or the like, while the send went unrecorded. */
function isRefusalInDoubt(context: EffectContext, snapshot: PageSnapshot): boolean {
  return (
    !context.network.sends.requests.some(({ isSure }) => isSure) &&
    !pageProblem(context, snapshot) &&
    !snapshot.turn?.notice
  );
}

/**
 * Whether there are weaker signs of delivery, once the wait for proof is over. They are accepted because a search of the
 * account would leave the page, and because wrongly assuming delivery cannot send a prompt twice.
 */
function seemsTaken(context: EffectContext, snapshot: PageSnapshot): boolean {
  const { showsNoDelivery } = context.network;
  const { requests: sends, accepted } = context.network.sends;
  const { turn } = snapshot;
  if (sends.length > 0 && showsNoDelivery)
    return isRefusalInDoubt(context, snapshot) && !!(turn?.generating || turn?.answer?.tail);
  // A site may hold back its reply's headers until the first word. And on a site whose conversations have no addresses,
  // there is nothing to search, so this page is the only evidence.
  const isPending = sends.some(({ isSure, status, ended }) => !isSure && status === null && !ended);
  if (turn && (isPending || (!context.provider.hasAddresses && sends.length === 0 && !showsNoDelivery))) return true;
  // After a send that was not recorded, the model may think for minutes before it shows any text.
  return sends.length === 0 ? !!turn?.generating : !!accepted && hasTurnedUnreadable(context, snapshot);
}

async function deliveryDetails(context: EffectContext, snapshot: PageSnapshot): Promise<Observed> {
  const { network, provider, round } = context;
  const { conversationId } = network.reading;
  const sent = network.sentMessage?.text;
  const plain = (text: string): string => text.replaceAll('\u00A0', ' ').trim();
  const altered =
    sent !== undefined && plain(sent) !== plain(withSentinel(await context.prompt(), round.request.sentinel));
  return {
    conversation: conversationId
      ? provider.conversationWithId(conversationId)
      : snapshot.turn && conversationIn(context, snapshot),
    warnings: altered
      ? [`${provider.title} changed the prompt's text as it sent it, most likely by escaping Markdown.`]
      : [],
  };
}

function rejectionIn(context: EffectContext, snapshot: PageSnapshot): (Problem & Limit) | undefined {
  const { network, provider } = context;
  const send = network.sends.requests.at(-1);
  const explained = send && provider.wire.explainRejection(send.status!, send.rejection.toString());
  const noticed =
    pageProblem(context, snapshot) ?? (snapshot.turn?.notice && problemFrom(provider, snapshot.turn.notice));
  const unexplained: Problem | undefined = send && {
    code: 'prompt_rejected',
    message: `${provider.title} refused the prompt with HTTP ${send.status}.`,
  };
  return explained ?? (noticed?.code === 'provider_error' ? null : noticed) ?? unexplained;
}

/** Tries to prove that a click delivered nothing. The page is unloaded first, so that it cannot send later. */
async function ruleOut(context: EffectContext, snapshot: PageSnapshot, latchId: string): Promise<Outcome | undefined> {
  const { network, tab } = context;
  const noneLeft = network.sends.requests.length === 0;
  // If the page acts as if it had sent, it may have done so by a way that we cannot see.
  const pageAgrees =
    !noneLeft ||
    (!snapshot.turn && snapshot.latch?.id === latchId && (snapshot.hasOurDraft || snapshot.latch.mismatch !== null));
  if (!network.showsNoDelivery || !pageAgrees) return undefined;

  const rejection = rejectionIn(context, snapshot);
  const problem = rejection && { code: rejection.code, message: rejection.message };
  await cleanUpPage(context, problem);
  await tab.page.goto('about:blank');
  // What the old page sent as it went is in the recording once the new one has answered.
  await tab.inPage(async () => null, null);
  crashWindow('after', 'unload');
  const isRuledOut = (await network.update()).showsNoDelivery;
  // The round may end here, and a person's tab is not left blank.
  if (isBorrowed(context)) await tab.page.goto(startUrl(context)).catch(() => {});
  if (!isRuledOut) return undefined;
  return {
    type: 'delivery.ruledOut',
    latchId,
    proof: noneLeft ? 'none_left' : 'rejected',
    problem,
    resetsAt: rejection?.resetsAt,
  };
}

/** Finds a message that somebody else sent, for `extract`. It looks only in the tab that the caller named. */
async function findMessage(context: EffectContext): Promise<Outcome> {
  const snapshot = await waitForSnapshot(context, context.pageMs / 10, ({ turn }) => turn);
  if (snapshot.turn) return { type: 'delivery.proven', conversation: conversationIn(context, snapshot) };
  const { tab, sentinel } = context.round.request;
  return blocked('sentinel_not_found', `Tab ${tab?.id} shows no message that asks for ${sentinel}.`);
}

/** Finds out what became of a send that may have been made. It never clicks. */
export async function settle(context: EffectContext): Promise<Outcome> {
  const { tab, network, pageMs } = context;
  const { latchId, request } = context.round;
  if (request.sentinelFrom === 'page') return findMessage(context);
  let snapshot = await tab.script('revokeAndLook');
  if (latchId !== null && snapshot.latch?.id === latchId && snapshot.latch.status === 'revoked' && !snapshot.turn) {
    await cleanUpPage(context);
    return { type: 'delivery.ruledOut', latchId, proof: snapshot.latch.mismatch ? 'click_blocked' : 'never_clicked' };
  }

  let attempts = 0;
  const taken = await pollTab(context, pageMs, async () => {
    // The network first: a page that is busy drawing the answer is slow to look at.
    if ((await network.update()).sentMessage) return true;
    if (attempts++ > 0) snapshot = await tab.script('look');
    if (wasTaken(context, snapshot)) return true;
    if (!snapshot.turn && snapshot.hasMessages) await tab.script('showNewest');
    const sends = network.sends.requests;
    const refused = sends.length > 0 && network.showsNoDelivery && sends.every(({ ended }) => ended);
    const nothingToWaitFor = snapshot.latch === null && !network.isOpen;
    return (refused && !isRefusalInDoubt(context, snapshot)) || nothingToWaitFor ? false : undefined;
  });
  if (taken ?? seemsTaken(context, snapshot)) {
    releaseLatch(context);
    return { type: 'delivery.proven', ...(await deliveryDetails(context, snapshot)) };
  }
  return (latchId !== null && (await ruleOut(context, snapshot, latchId))) || searchForDelivery(context);
}

async function searchForDelivery(context: EffectContext): Promise<Outcome> {
  await cleanUpPage(context);
  const found = await searchAccount(context);
  if (found.conversation) return { type: 'delivery.proven', conversation: found.conversation };
  const message = `The prompt may have reached ${context.provider.title}, but none of the account's recent conversations has it.`;
  return { type: 'blocked', problem: found.problem ?? { code: 'delivery_not_proven', message } };
}

/** Clicks Send, and settles the delivery. Only the worker whose commit entered `sending` is given this effect. */
export async function click(context: EffectContext): Promise<Outcome> {
  const { tab } = context;
  const point = await tab.script('sendPoint');
  if (!tab.input) await tab.script('clickSend', context.round.latchId!);
  // A borrowed tab may be its window's front one, and a mouse press there raises the window. A key does not.
  else if (point && point !== 'enter' && !isBorrowed(context)) await tab.input.click(point);
  else if (point && (await tab.script('focusSend'))) await tab.input.pressEnter();
  crashWindow('after', 'mouse');
  return settle(context);
}
