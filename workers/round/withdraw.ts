import type { Observed } from '../../machines/round/events.ts';
import { partialAnswer } from './answer/capture.ts';
import { settle } from './sending/delivery.ts';
import { lookUntil, type Outcome, type Scene } from './scene.ts';
import { tidy } from './tidy.ts';

const STOP_WAIT_MS = 2000;

/** Cancels: finds out whether the prompt went, stops the answer if it did, and leaves no draft. */
export async function withdraw(scene: Scene): Promise<Outcome> {
  const { tab, network } = scene;
  let { sent } = scene.round;
  let observed: Observed = {};
  if (sent === 'unknown') {
    const settled = await settle(scene);
    if (settled.type === 'delivery.ruledOut') sent = 'no';
    if (settled.type === 'delivery.proven') [sent, observed] = ['yes', { conversation: settled.conversation }];
  }
  await tidy(scene);
  if (sent !== 'yes') return { type: 'withdrawn', sent };

  const { turn } = await lookUntil(scene, STOP_WAIT_MS, (look) => look.turn && (look.hasStop || look.turn.hasActions));
  // An answer that somebody else asked for is not ours to stop.
  if (turn?.generating && scene.round.request.sentinelFrom !== 'page') {
    await tab.agent('pressStop');
    await lookUntil(scene, STOP_WAIT_MS, ({ hasStop }) => !hasStop);
  }
  await network.update();
  return { type: 'withdrawn', sent, ...observed, ...(await partialAnswer(scene)) };
}
