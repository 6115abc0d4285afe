import { transition } from 'xstate';
import { effects, type Effect, type StampedEvent } from './events.ts';
import { roundMachine } from './machine.ts';
import type { Round, Step } from './record.ts';

export interface Reduction {
  round: Round;
  /** The effect to run once `round` is committed. Only the worker that committed it runs it. */
  effect: Effect | undefined;
}

/** Applies one event to a round. Returns null if the round's step does not take that event. */
export function reduce(round: Round, event: StampedEvent): Reduction | null {
  const before = roundMachine.resolveState({ value: round.step, context: round });
  if (before.status !== 'active' || !before.can(event)) return null;
  const [after, actions] = transition(roundMachine, before, event);
  const [effect, second] = actions.flatMap(({ type }) => effects.find((name) => name === type) ?? []);
  if (second)
    throw new Error(`${event.type} in ${round.step} names both ${effect} and ${second}. A step runs one effect.`);
  return {
    round: { ...(after.context as Round), step: after.value as Step, updatedAt: event.at },
    effect,
  };
}

/** Whether a round, as it stands, takes a person's decision. */
export function takes(round: Round, type: 'cancel' | 'retry' | 'recover' | 'resend'): boolean {
  const event = { type, at: round.updatedAt, account: { heldByAnother: false, layoutFailures: 0 } };
  const snapshot = roundMachine.resolveState({ value: round.step, context: round });
  return snapshot.status === 'active' && snapshot.can(event);
}
