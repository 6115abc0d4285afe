import type { Problem } from '../../../machines/round/problems.ts';
import type { Look } from '../../../src/browser/page/types.ts';
import { Stopwatch } from '../../../src/home/time.ts';
import { chooseSurface } from '../sending/modes.ts';
import { verifyNamedTab } from './named-tab.ts';
import { conversationIn, obstacleIn, problemFrom, startUrl, visit } from '../navigation.ts';
import { until, type Outcome, type Scene } from '../scene.ts';
import { upload } from '../sending/upload.ts';

/** A page has finished starting once its scripts have asked for nothing for this long. One that polls gets the longer time. */
const QUIET_MS = 500;
const MAX_START_MS = 4000;

const reused: Problem = {
  code: 'sentinel_reused',
  message: 'The conversation already has a message with this sentinel, whose answer would pass for the new one.',
};

export function hindranceIn(scene: Scene, look: Look): Problem | null {
  const { provider, round } = scene;
  const wanted = round.conversation;
  if (!look.hasComposer)
    return { code: 'layout_changed', message: `No composer that we know is on ${provider.title}'s page.` };
  if (conversationIn(scene, look)?.id !== wanted?.id) {
    return {
      code: 'conversation_mismatch',
      message: `${provider.title} went to ${look.url} instead of ${startUrl(scene)}.`,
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
export async function signInProblem(scene: Scene): Promise<Problem | null> {
  const { tab, provider } = scene;
  const user = await tab.inPage(provider.inPage.signedInAs, null);
  if (user !== null) await scene.noteLogin(user || null);
  return user === false ? problemFrom(provider, { code: 'signed_out', text: '' }) : null;
}

/** An app may draw its composer before it has set itself up, and lose a prompt that is sent meanwhile. */
async function awaitStart(scene: Scene): Promise<void> {
  const quiet = new Stopwatch();
  let known = 0;
  await until(scene, MAX_START_MS, async () => {
    const { count, arePending } = (await scene.network.update()).requests;
    if (arePending || count !== known) quiet.restart();
    known = count;
    return quiet.ms >= QUIET_MS || undefined;
  });
}

/** Brings the tab to where the prompt is to be typed. A resumed round looks for its own message first. */
export async function open(scene: Scene): Promise<Outcome> {
  const delivered = (look: Look): Outcome =>
    scene.round.request.sentinelFrom === 'caller' && !scene.round.pinned
      ? { type: 'blocked', problem: reused }
      : { type: 'delivery.proven', conversation: conversationIn(scene, look) };
  if (scene.tab.page.url().startsWith('http')) {
    const look = await scene.tab.agent('revokeAndLook');
    if (look.turn) return delivered(look);
  }

  const unusable = await verifyNamedTab(scene);
  if (unusable) return { type: 'blocked', problem: unusable };

  const isSettled = (look: Look): boolean =>
    !!look.turn || [undefined, 'conversation_mismatch'].includes(hindranceIn(scene, look)?.code);
  const arrival = await visit(scene, startUrl(scene), isSettled);
  if (arrival.problem) return { type: 'blocked', problem: arrival.problem };
  const { look } = arrival;
  if (look.turn) return delivered(look);
  scene.readyAt = look.url;
  // On a known site the selector says when the composer is the real one.
  if (look.fallback.includes('composer')) await awaitStart(scene);
  const problem =
    (await signInProblem(scene)) ??
    obstacleIn(scene, look) ??
    hindranceIn(scene, look) ??
    (await chooseSurface(scene, look)) ??
    (await upload(scene));
  return problem ? { type: 'blocked', problem } : { type: 'page.ready' };
}
