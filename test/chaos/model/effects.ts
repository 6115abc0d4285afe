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

export interface EffectContext {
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

function* look({ tab, epoch }: EffectContext): Process<Page> {
  yield HOP;
  return tab.reach(epoch);
}

function* visit(
  { world: { site }, tab, epoch, round }: EffectContext,
  conversation: Conversation | null,
): Process<Page> {
  yield HOP;
  const turn = site.trouble ? undefined : site.messageIn(conversation, round.request.sentinel);
  return tab.load(epoch, { conversation, turn });
}

/** Leaves no draft of ours, and no latch armed. */
export function* tidy({ tab, epoch }: EffectContext): Process {
  yield HOP;
  tab.revoke(epoch).draft = undefined;
}

function* search(context: EffectContext): Process<Page> {
  const { world, round } = context;
  return yield* visit(context, round.conversation ?? world.site.search(round.request.sentinel) ?? null);
}

function* open(context: EffectContext): Process<Outcome> {
  const { world, tab, epoch, round } = context;
  const turn = tab.revoke(epoch).turn ?? (yield* visit(context, round.conversation)).turn;
  if (turn) return proven(turn.conversation);
  if (world.site.trouble) return blocked(world.site.trouble);
  return world.site.isFull(round.conversation) ? blocked(problem('conversation_full')) : { type: 'page.ready' };
}

function* typeAndArm({ world, row, tab, epoch, round }: EffectContext): Process<string> {
  tab.reach(epoch).draft = { roundId: round.id, sentinel: round.request.sentinel, resends: row.resends };
  yield HOP;
  const latchId = `latch-${world.dice.serial()}`;
  tab.arm(epoch, latchId);
  return latchId;
}

function* press({ tab, epoch }: EffectContext): Process {
  tab.click(epoch);
  yield HOP;
  tab.drain();
}

function* compose(context: EffectContext): Process<Outcome> {
  const latchId = yield* typeAndArm(context);
  if (context.world.sabotage === 'click_before_commit') yield* press(context);
  return { type: 'latch.armed', latchId };
}

function* click(context: EffectContext): Process<Outcome> {
  yield* press(context);
  return yield* findOut(context);
}

function* settle(context: EffectContext): Process<Outcome> {
  const { sabotage } = context.world;
  const { latchId } = context.round;
  // With no latch to ask, a page that shows no message is all there is to go by.
  if (sabotage === 'no_latch' && latchId !== null && !(yield* look(context)).turn)
    return { type: 'delivery.ruledOut', latchId, proof: 'never_clicked' };
  if (sabotage !== 'recovery_clicks') return yield* findOut(context);
  yield* typeAndArm(context);
  return yield* click(context);
}

/** The rejections of all the sends that left, if the network was watched without a gap and none can have landed. */
function rejections({ tab: { recording }, round }: EffectContext): Problem[] | undefined {
  if (recording?.latchId !== round.latchId) return undefined;
  const rejected = recording.sends.flatMap(({ rejection }) => rejection ?? []);
  return rejected.length === recording.sends.length ? rejected : undefined;
}

function* findOut(context: EffectContext): Process<Outcome> {
  const { world, tab, epoch } = context;
  const { latchId } = context.round;
  let page = tab.revoke(epoch);
  const { latch } = page;
  if (latch?.id === latchId && latch.status === 'revoked' && !page.turn) {
    yield* tidy(context);
    return { type: 'delivery.ruledOut', latchId, proof: latch.blockedClick ? 'click_blocked' : 'never_clicked' };
  }

  for (let looks = 0; looks < SETTLE_LOOKS && !page.turn && !rejections(context)?.length; looks++) {
    yield POLL_MS;
    page = tab.reach(epoch);
  }
  // The page may show the message before it has an address.
  if (page.turn) return proven(world.dice.percent(70) ? page.conversation : null);

  if (latchId !== null && rejections(context)) {
    yield* visit(context, null);
    const rejected = rejections(context);
    const proof = rejected?.length ? 'rejected' : 'none_left';
    if (rejected) return { type: 'delivery.ruledOut', latchId, proof, problem: rejected.at(-1) };
  }
  const { turn } = yield* search(context);
  return turn ? proven(turn.conversation) : blocked(world.site.trouble ?? problem('delivery_not_proven'));
}

function* reopen(context: EffectContext): Process<Outcome> {
  const turn = (yield* look(context)).turn ?? (yield* search(context)).turn;
  if (turn) return { type: 'conversation.reopened', conversation: turn.conversation };
  return blocked(context.world.site.trouble ?? problem('conversation_not_found'));
}

function* watch(context: EffectContext): Process<Outcome> {
  const { world, row, tab, epoch, round } = context;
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

function* capture(context: EffectContext): Process<Outcome> {
  const { turn } = yield* look(context);
  const text = turn ? beforeSentinel(context.world.site.answerSoFar(turn), context.round.request.sentinel) : null;
  return text === null
    ? { type: 'answer.changed' }
    : { type: 'answer.captured', answer: described(text, 'sentinel'), text };
}

function* withdraw(context: EffectContext): Process<Outcome> {
  let { sent } = context.round;
  if (sent === 'unknown') {
    const { type } = yield* findOut(context);
    if (type === 'delivery.ruledOut') sent = 'no';
    if (type === 'delivery.proven') sent = 'yes';
  }
  yield* tidy(context);
  return { type: 'withdrawn', sent };
}

export const performers: Record<Effect, (context: EffectContext) => Process<Outcome>> = {
  open,
  compose,
  click,
  settle,
  reopen,
  watch,
  capture,
  withdraw,
};
