import { newRound } from '../../../machines/round/record.ts';
import { mintSentinel } from '../../../machines/round/sentinel.ts';
import { conversationNamed, requestWith } from '../../machine/requests.ts';
import type { Engine } from './engine.ts';
import type { Process } from './scheduler.ts';
import { problem } from './site.ts';
import type { Row } from './store.ts';
import type { World } from './world.ts';

const ROUNDS_A_RUN = [1, 1, 1, 1, 1, 2, 2, 4];
const troubles = ['rate_limited', 'signed_out', 'human_check', 'site_unreachable', 'layout_changed'] as const;
const sentinels = Array.from({ length: Math.max(...ROUNDS_A_RUN) }, (_, n) => mintSentinel(0, `0000000${n}`));
/** About as long as an untroubled round takes. */
const ROUND_MS = 3000;
const DECISIONS_A_ROUND = 2;

/** Dispatches a few rounds, and sets going what befalls them from outside the engine. */
export function stageScenario(world: World, engine: Engine): void {
  const { dice, clock, store } = world;
  for (const [n, sentinel] of sentinels.slice(0, dice.pick(ROUNDS_A_RUN)).entries()) {
    const request = requestWith({
      sentinel,
      mayRollOver: dice.percent(80),
      deadlineMs: dice.percent(10) ? ROUND_MS / 2 : 600_000,
      cooldownMs: ROUND_MS,
      rateLimitRetries: dice.below(3),
      spacingMs: dice.pick([0, 500]),
    });
    const conversation = dice.percent(30) ? conversationNamed('shared') : null;
    clock.start(person(world, store.create(newRound(`r${n + 1}`, request, conversation, clock.now))));
  }
  clock.start(weather(world, engine));
  engine.wake();
}

/** Every trouble passes: a limit lifts, a person signs in. */
function* weather({ dice, faults, site, note }: World, engine: Engine): Process {
  for (const code of [dice.pick(troubles), dice.pick(troubles), 'rate_limited'] as const) {
    yield dice.below(ROUND_MS / 3);
    if (!faults.strikes(code, 'the account')) continue;
    site.trouble = problem(code);
    yield dice.below(2 * ROUND_MS);
    site.trouble = undefined;
    note?.('the account is usable again');
    engine.wake();
  }
}

function* person({ dice, faults, store }: World, row: Row): Process {
  yield dice.below(ROUND_MS);
  if (row.round.endedAt === null && faults.strikes('cancel', row.round.id))
    yield* store.advance(row, { type: 'cancel' });
  for (let decisions = dice.below(DECISIONS_A_ROUND + 1); decisions > 0; decisions--) {
    yield dice.below(4 * ROUND_MS);
    // Whether or not it fits: refusing it is the machine's job.
    if (row.round.step !== 'captured') yield* store.advance(row, { type: dice.pick(['retry', 'recover', 'resend']) });
  }
}
