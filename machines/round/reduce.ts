import { transition } from 'xstate';
import { effects, type Effect, type StampedEvent } from './events.ts';
import { roundMachine } from './machine.ts';
import type { Round, Step } from './record.ts';

export interface Reduction {
  round: Round;
  /** To be run once `round` is committed, by whoever committed it. */
  effect: Effect | undefined;
}

/** One step of a round, or null if the event means nothing where the round stands. */
export function reduce(round: Round, event: StampedEvent): Reduction | null {
  const before = roundMachine.resolveState({ value: round.step, context: round });
  if (before.status !== 'active' || !before.can(event)) return null;
  const [after, actions] = transition(roundMachine, before, event);
  return {
    round: { ...(after.context as Round), step: after.value as Step, updatedAt: event.at },
    effect: effects.find((name) => actions.some(({ type }) => type === name)),
  };
}
