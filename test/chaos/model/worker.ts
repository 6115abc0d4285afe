import type { Effect } from '../../../machines/round/events.ts';
import { performers, tidy, type Outcome, type EffectContext } from './effects.ts';
import { HOP, type Process } from './scheduler.ts';
import type { JobLock, Lease, Row } from './store.ts';
import { LEASE_LOST, type Tab } from './tab.ts';
import type { World } from './world.ts';

const TURN_WAIT_MS = 1000;
const MAX_ECHO_DELAY_MS = 3000;

/** As `workers/round/job.ts`: whatever goes wrong, it takes a new lease and lets the machine say where to go on. */
export function* runJob(world: World, row: Row, tab: Tab, lock: JobLock): Process {
  for (;;) {
    const lease = world.store.claim(row, lock);
    if (!lease) return;
    const context = { world, row, tab, epoch: lease.epoch, round: row.round };
    const isParked = row.round.step === 'needsHuman';
    yield HOP;
    try {
      tab.attach(lease.epoch);
      return yield* runTenure(context, lease, { type: isParked ? 'page.usable' : 'leased' });
    } catch (error) {
      if (error !== LEASE_LOST) throw error;
      if (isParked) return;
    }
  }
}

function* runTenure(context: EffectContext, lease: Lease, first: Outcome): Process {
  for (let effect = yield* commit(context, lease, first); effect;) {
    yield HOP;
    const outcome = yield* perform(context, effect);
    if (context.world.faults.strikes('lost_event', context.round.id)) throw LEASE_LOST;
    const next = yield* commit(context, lease, outcome);
    // The watch reports an address in passing, and goes on.
    if (outcome.type !== 'conversation.seen') effect = next;
  }
}

function* perform(context: EffectContext, effect: Effect): Process<Outcome> {
  if (context.round.cancelRequested && effect !== 'withdraw' && effect !== 'capture') return { type: 'interrupted' };
  const outcome = yield* performers[effect](context);
  if (outcome.type === 'blocked') yield* tidy(context);
  return outcome;
}

function* commit(context: EffectContext, lease: Lease, event: Outcome): Process<Effect | undefined> {
  const { world, row } = context;
  const step = yield* world.store.advance(row, event, { lease, text: event.text });
  context.round = step.round;
  switch (step.outcome) {
    case 'committed':
      if (world.faults.strikes('repeated_event', row.round.id))
        world.clock.start(echo(context, lease, event), world.dice.below(MAX_ECHO_DELAY_MS));
      return step.effect;
    case 'account_held':
      return yield* commit(context, lease, { type: 'account.held' });
    case 'turn_taken':
      if (step.round.cancelRequested) return yield* commit(context, lease, { type: 'interrupted' });
      yield TURN_WAIT_MS;
      return yield* commit(context, lease, event);
    default:
      throw LEASE_LOST;
  }
}

/** Worse than a repeated command, which the store knows by its id: the event is applied afresh, and late. */
function* echo({ world, row }: EffectContext, lease: Lease, event: Outcome): Process {
  yield* world.store.advance(row, event, { lease, text: event.text });
}
