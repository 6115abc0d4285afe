import type { Effect, RoundEvent } from '../../../machines/round/events.ts';
import { isOverdue } from '../../../machines/round/policy.ts';
import type { Problem } from '../../../machines/round/problems.ts';
import type { Answer, Conversation, Round } from '../../../machines/round/record.ts';
import { beforeSentinel } from '../../../machines/round/sentinel.ts';
import { HOP, type Process } from './scheduler.ts';
import { problem } from './site.ts';
import type { Row } from './store.ts';
import type { Page, Tab } from './tab.ts';
import type { World } from './world.ts';

/* What `workers/round` does for each effect, less the markup. */

export type Outcome = RoundEvent & { text?: string };

export interface Scene {
  world: World;
  row: Row;
  tab: Tab;
  epoch: number;
  /** As this worker last saw it, which may be long ago. */
  round: Round;
}

const POLL_MS = 700;
const SETTLE_LOOKS = 4;

const blocked = (problem: Problem): Outcome => ({ type: 'blocked', problem });
const proven = (conversation: Conversation | null): Outcome => ({ type: 'delivery.proven', conversation });
const described = (text: string, proof: Answer['proof']): Answer => ({
  hash: text,
  chars: text.length,
  proof,
  capture: 'dom',
});

function* look({ tab, epoch }: Scene): Process<Page> {
  yield HOP;
  return tab.reach(epoch);
}

function* visit({ world: { site }, tab, epoch, round }: Scene, conversation: Conversation | null): Process<Page> {
  yield HOP;
  const turn = site.trouble ? undefined : site.messageIn(conversation, round.request.sentinel);
  return tab.load(epoch, { conversation, turn });
}

/** Leaves no draft of ours, and no latch armed. */
export function* tidy({ tab, epoch }: Scene): Process {
  yield HOP;
  tab.revoke(epoch).draft = undefined;
}

function* search(scene: Scene): Process<Page> {
  const { world, round } = scene;
  return yield* visit(scene, round.conversation ?? world.site.search(round.request.sentinel) ?? null);
}

function* open(scene: Scene): Process<Outcome> {
  const { world, tab, epoch, round } = scene;
  const turn = tab.revoke(epoch).turn ?? (yield* visit(scene, round.conversation)).turn;
  if (turn) return proven(turn.conversation);
  if (world.site.trouble) return blocked(world.site.trouble);
  return world.site.isFull(round.conversation) ? blocked(problem('conversation_full')) : { type: 'page.ready' };
}

function* typeAndArm({ world, row, tab, epoch, round }: Scene): Process<string> {
  tab.reach(epoch).draft = { roundId: round.id, sentinel: round.request.sentinel, resends: row.resends };
  yield HOP;
  const latchId = `latch-${world.dice.serial()}`;
  tab.arm(epoch, latchId);
  return latchId;
}

function* press({ tab, epoch }: Scene): Process {
  tab.click(epoch);
  yield HOP;
  tab.drain();
}

function* compose(scene: Scene): Process<Outcome> {
  const latchId = yield* typeAndArm(scene);
  if (scene.world.sabotage === 'click_before_commit') yield* press(scene);
  return { type: 'latch.armed', latchId };
}

function* click(scene: Scene): Process<Outcome> {
  yield* press(scene);
  return yield* findOut(scene);
}

function* settle(scene: Scene): Process<Outcome> {
  const { sabotage } = scene.world;
  const { latchId } = scene.round;
  // With no latch to ask, a page that shows no message is all there is to go by.
  if (sabotage === 'no_latch' && latchId !== null && !(yield* look(scene)).turn)
    return { type: 'delivery.ruledOut', latchId, proof: 'never_clicked' };
  if (sabotage !== 'recovery_clicks') return yield* findOut(scene);
  yield* typeAndArm(scene);
  return yield* click(scene);
}

/** The rejections of all the sends that left, if the network was watched without a gap and none can have landed. */
function rejections({ tab: { recording }, round }: Scene): Problem[] | undefined {
  if (recording?.latchId !== round.latchId) return undefined;
  const rejected = recording.sends.flatMap(({ rejection }) => rejection ?? []);
  return rejected.length === recording.sends.length ? rejected : undefined;
}

function* findOut(scene: Scene): Process<Outcome> {
  const { world, tab, epoch } = scene;
  const { latchId } = scene.round;
  let page = tab.revoke(epoch);
  const { latch } = page;
  if (latch?.id === latchId && latch.status === 'revoked' && !page.turn) {
    yield* tidy(scene);
    return { type: 'delivery.ruledOut', latchId, proof: latch.blockedClick ? 'click_blocked' : 'never_clicked' };
  }

  for (let looks = 0; looks < SETTLE_LOOKS && !page.turn && !rejections(scene)?.length; looks++) {
    yield POLL_MS;
    page = tab.reach(epoch);
  }
  // The page may show the message before it has an address.
  if (page.turn) return proven(world.dice.percent(70) ? page.conversation : null);

  if (latchId !== null && rejections(scene)) {
    yield* visit(scene, null);
    const rejected = rejections(scene);
    const proof = rejected?.length ? 'rejected' : 'none_left';
    if (rejected) return { type: 'delivery.ruledOut', latchId, proof, problem: rejected.at(-1) };
  }
  const { turn } = yield* search(scene);
  return turn ? proven(turn.conversation) : blocked(world.site.trouble ?? problem('delivery_not_proven'));
}

function* reopen(scene: Scene): Process<Outcome> {
  const turn = (yield* look(scene)).turn ?? (yield* search(scene)).turn;
  if (turn) return { type: 'conversation.reopened', conversation: turn.conversation };
  return blocked(scene.world.site.trouble ?? problem('conversation_not_found'));
}

function* watch(scene: Scene): Process<Outcome> {
  const { world, row, tab, epoch, round } = scene;
  for (; !row.round.cancelRequested; yield POLL_MS) {
    const { turn } = tab.reach(epoch);
    if (!turn) return { type: 'page.lost' };
    const text = world.site.answerSoFar(turn);
    if (text.endsWith(round.request.sentinel)) return { type: 'answer.finished', conversation: turn.conversation };
    if (!round.conversation) return { type: 'conversation.seen', conversation: turn.conversation };
    if (world.site.isWriting(turn) && !isOverdue(round, world.clock.now)) continue;
    const code = world.site.isWriting(turn) ? 'deadline_exceeded' : 'submitted_no_response_proof';
    return { type: 'blocked', problem: problem(code), partial: described(text, null), text };
  }
  return { type: 'interrupted' };
}

function* capture(scene: Scene): Process<Outcome> {
  const { turn } = yield* look(scene);
  const text = turn ? beforeSentinel(scene.world.site.answerSoFar(turn), scene.round.request.sentinel) : null;
  return text === null
    ? { type: 'answer.changed' }
    : { type: 'answer.captured', answer: described(text, 'sentinel'), text };
}

function* withdraw(scene: Scene): Process<Outcome> {
  let { sent } = scene.round;
  if (sent === 'unknown') {
    const { type } = yield* findOut(scene);
    if (type === 'delivery.ruledOut') sent = 'no';
    if (type === 'delivery.proven') sent = 'yes';
  }
  yield* tidy(scene);
  return { type: 'withdrawn', sent };
}

export const performers: Record<Effect, (scene: Scene) => Process<Outcome>> = {
  open,
  compose,
  click,
  settle,
  reopen,
  watch,
  capture,
  withdraw,
};
