import type { Problem } from '../../../machines/round/problems.ts';
import type { PageSnapshot } from '../../../src/browser/injected/chat/types.ts';
import { Stopwatch } from '../../../src/base/time.ts';
import { chooseSurface } from '../sending/modes.ts';
import { verifyNamedTab } from '../named-tab.ts';
import { conversationIn, obstacleIn, problemFrom, startUrl, visit } from '../navigation.ts';
import { until, type Outcome, type EffectContext } from '../effect-context.ts';
import { upload } from '../sending/upload.ts';

/** A page has finished starting once its scripts have asked for nothing for this long. One that polls gets the longer time. */
const QUIET_MS = 500;
const MAX_START_MS = 4000;

const reused: Problem = {
  code: 'sentinel_reused',
  message: 'The conversation already has a message with this sentinel, whose answer would pass for the new one.',
};

export function hindranceIn(context: EffectContext, look: PageSnapshot): Problem | null {
  const { provider, round } = context;
  const wanted = round.conversation;
  if (!look.hasComposer)
    return { code: 'layout_changed', message: `No composer that we know is on ${provider.title}'s page.` };
  if (conversationIn(context, look)?.id !== wanted?.id) {
    return {
      code: 'conversation_mismatch',
      message: `${provider.title} went to ${look.url} instead of ${startUrl(context)}.`,
    };
  }
  // A conversation's turns arrive late, and may reset the composer when they do.
  if (wanted && !look.hasMessages)
    return { code: 'layout_changed', message: 'The conversation shows no message that we can read.' };
  return look.hasStop
    ? { code: 'conversation_busy', message: 'Another answer is still being written in the conversation.' }
    : null;
}

/** A page with a composer may still be a guest's, whose answers come from a weaker model and are not kept. */
export async function signInProblem(context: EffectContext): Promise<Problem | null> {
  const { tab, provider } = context;
  const user = await tab.inPage(provider.inPage.signedInAs, null);
  if (user !== null) await context.noteLogin(user || null);
  return user === false ? problemFrom(provider, { code: 'signed_out', text: '' }) : null;
}

/** An app may draw its composer before it has set itself up, and lose a prompt that is sent meanwhile. */
async function awaitStart(context: EffectContext): Promise<void> {
  const quiet = new Stopwatch();
  let known = 0;
  await until(context, MAX_START_MS, async () => {
    const { count, arePending } = (await context.network.update()).requests;
    if (arePending || count !== known) quiet.restart();
    known = count;
    return quiet.ms >= QUIET_MS || undefined;
  });
}

/** Brings the tab to where the prompt is to be typed. A resumed round looks for its own message first. */
export async function open(context: EffectContext): Promise<Outcome> {
  const delivered = (look: PageSnapshot): Outcome =>
    context.round.request.sentinelFrom === 'caller' && !context.round.pinned
      ? { type: 'blocked', problem: reused }
      : { type: 'delivery.proven', conversation: conversationIn(context, look) };
  if (context.tab.page.url().startsWith('http')) {
    const look = await context.tab.agent('revokeAndLook');
    if (look.turn) return delivered(look);
  }

  const unusable = await verifyNamedTab(context);
  if (unusable) return { type: 'blocked', problem: unusable };

  const isSettled = (look: PageSnapshot): boolean =>
    !!look.turn || [undefined, 'conversation_mismatch'].includes(hindranceIn(context, look)?.code);
  const arrival = await visit(context, startUrl(context), isSettled);
  if (arrival.problem) return { type: 'blocked', problem: arrival.problem };
  const { look } = arrival;
  if (look.turn) return delivered(look);
  context.readyAt = look.url;
  // On a known site the selector says when the composer is the real one.
  if (look.fallback.includes('composer')) await awaitStart(context);
  const problem =
    (await signInProblem(context)) ??
    obstacleIn(context, look) ??
    hindranceIn(context, look) ??
    (await chooseSurface(context, look)) ??
    (await upload(context));
  return problem ? { type: 'blocked', problem } : { type: 'page.ready' };
}
