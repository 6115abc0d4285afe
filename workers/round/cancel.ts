import type { Observed } from '../../machines/round/events.ts';
import { partialAnswer } from './answer/capture.ts';
import { settle } from './sending/delivery.ts';
import { waitForSnapshot, type Outcome, type EffectContext } from './effect-context.ts';
import { cleanUpPage } from './cleanup.ts';

const STOP_WAIT_MS = 2000;

/** The effect of a cancel: it finds out whether the prompt was sent, stops the answer if so, and leaves no draft. */
export async function withdraw(context: EffectContext): Promise<Outcome> {
  const { tab, network } = context;
  let { sent } = context.round;
  let observed: Observed = {};
  if (sent === 'unknown') {
    const settled = await settle(context);
    if (settled.type === 'delivery.ruledOut') sent = 'no';
    if (settled.type === 'delivery.proven') [sent, observed] = ['yes', { conversation: settled.conversation }];
  }
  await cleanUpPage(context);
  if (sent !== 'yes') return { type: 'withdrawn', sent };

  const { turn } = await waitForSnapshot(
    context,
    STOP_WAIT_MS,
    (snapshot) => snapshot.turn && (snapshot.hasStop || snapshot.turn.hasActions),
  );
  // An answer that somebody else asked for is not ours to stop.
  if (turn?.generating && context.round.request.sentinelFrom !== 'page') {
    await tab.script('pressStop');
    await waitForSnapshot(context, STOP_WAIT_MS, ({ hasStop }) => !hasStop);
  }
  await network.update();
  return { type: 'withdrawn', sent, ...observed, ...(await partialAnswer(context)) };
}
