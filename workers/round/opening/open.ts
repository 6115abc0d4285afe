import type { Problem } from '../../../machines/round/problems.ts';
import { nonceOf } from '../../../machines/round/sentinel.ts';
import type { PageSnapshot } from '../../../src/browser/injected/chat/types.ts';
import { Stopwatch } from '../../../src/base/time.ts';
import { loadRound } from '../../../src/store/records.ts';
import { typeAhead } from '../sending/compose.ts';
import { chooseSurface } from '../sending/modes.ts';
import { verifyNamedTab } from '../named-tab.ts';
import { conversationIn, pageProblem, problemFrom, signedInUser, startUrl, loadPage } from '../navigation.ts';
import { pollTab, type Outcome, type EffectContext } from '../effect-context.ts';
import { upload } from './upload.ts';
import { checkWarmPage } from './warm-page.ts';

/** A page has finished starting once its scripts have made no request for this long. */
const QUIET_MS = 500;
/** The limit of that wait, since a page that polls is never quiet. */
const MAX_START_MS = 4000;

const reused: Problem = {
  code: 'sentinel_reused',
  message: 'The conversation already has a message with this sentinel, whose answer would pass for the new one.',
};

/** Why a loaded page is not ready for the prompt, or null. */
export function notReadyProblem(context: EffectContext, snapshot: PageSnapshot): Problem | null {
  const { provider, round } = context;
  const wanted = round.conversation;
  if (!snapshot.hasComposer)
    return { code: 'layout_changed', message: `No composer that we know is on ${provider.title}'s page.` };
  if (conversationIn(context, snapshot)?.id !== wanted?.id) {
    const message = `${provider.title} went to ${snapshot.url} instead of ${startUrl(context)}.`;
    return { code: 'conversation_mismatch', message };
  }
  // A conversation's turns arrive late, and may reset the composer when they do.
  if (wanted && !snapshot.hasMessages)
    return { code: 'layout_changed', message: 'The conversation shows no message that we can read.' };
  return snapshot.hasStop
    ? { code: 'conversation_busy', message: 'Another answer is still being written in the conversation.' }
    : null;
}

/** Checks the sign-in. A guest's page has a composer too, but its answers are weaker and are not kept. */
export async function signInProblem(context: EffectContext): Promise<Problem | null> {
  const user = await signedInUser(context);
  if (user !== null) await context.noteLogin(user || null);
  return user === false ? problemFrom(context.provider, { code: 'signed_out', text: '' }) : null;
}

/** Checks that nobody, in surf or on the site, has written in the conversation since the parent, if the round asks that. */
async function movedOnProblem(context: EffectContext): Promise<Problem | null> {
  const { round, services, tab } = context;
  const { parentId, modes } = round.request;
  if (!modes?.followsDirectly || !parentId || !round.conversation) return null;
  const nonce = nonceOf((await loadRound(services.store, parentId)).round.request.sentinel);
  const lookForParent = async () => (await tab.script('isLastMessage', nonce)) ?? undefined;
  // The newest turns may be drawn after the older ones.
  if (!context.warmPage) await awaitStart(context);
  if (await pollTab(context, context.pageMs / 6, lookForParent)) return null;
  return { code: 'conversation_mismatch', message: `The conversation no longer ends with round ${parentId}.` };
}

/** Waits until the app has started. It may draw its composer earlier, and lose a prompt that is sent meanwhile. */
async function awaitStart(context: EffectContext): Promise<void> {
  const quiet = new Stopwatch();
  let known = 0;
  await pollTab(context, MAX_START_MS, async () => {
    const { count, arePending } = (await context.network.update()).requests;
    if (arePending || count !== known) quiet.restart();
    known = count;
    return quiet.ms >= QUIET_MS || undefined;
  });
}

/** Brings the tab to where the prompt is to be typed. A resumed round looks for its own message first. */
export async function open(context: EffectContext): Promise<Outcome> {
  const alreadySent = (snapshot: PageSnapshot): Outcome =>
    context.round.request.sentinelFrom === 'caller' && !context.round.pinned
      ? { type: 'blocked', problem: reused }
      : { type: 'delivery.proven', conversation: conversationIn(context, snapshot) };
  const warmPage = context.round.step === 'preflight' ? context.warmPage : undefined;
  if (context.tab.showsSite && !warmPage) {
    const snapshot = await context.tab.script('revokeAndLook');
    if (snapshot.turn) return alreadySent(snapshot);
  }

  const unusable = await verifyNamedTab(context);
  if (unusable) return { type: 'blocked', problem: unusable };

  const hasLoaded = (snapshot: PageSnapshot): boolean =>
    !!snapshot.turn || [undefined, 'conversation_mismatch'].includes(notReadyProblem(context, snapshot)?.code);
  const warm = warmPage && (await checkWarmPage(context, warmPage, (seen) => !notReadyProblem(context, seen)));
  const loaded = warm ? { snapshot: warm, problem: null } : await loadPage(context, startUrl(context), hasLoaded);
  if (loaded.problem) return { type: 'blocked', problem: loaded.problem };
  const { snapshot } = loaded;
  if (snapshot.turn) return alreadySent(snapshot);
  context.readyAt = snapshot.url;
  // On a known site the selector says when the composer is the real one.
  if (snapshot.fallback.includes('composer')) await awaitStart(context);
  const problem =
    (warm ? null : await signInProblem(context)) ??
    pageProblem(context, snapshot) ??
    notReadyProblem(context, snapshot) ??
    (await movedOnProblem(context)) ??
    (await chooseSurface(context, snapshot)) ??
    (await upload(context)) ??
    (await typeAhead(context));
  if (problem) return { type: 'blocked', problem };
  return { type: 'page.ready', ...(warm && { warm: warmPage.lastNonce === null ? 'preloaded' : 'kept' }) };
}
