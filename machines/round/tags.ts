import { roundMachine } from './machine.ts';
import type { Round } from './record.ts';
import type { Tag } from './setup.ts';

const hasTag =
  (tag: Tag) =>
  ({ step }: Pick<Round, 'step'>): boolean =>
    roundMachine.states[step]!.tags.includes(tag);

/** Whether the round is waiting for one of its account's slots. */
export const awaitsAdmission = hasTag('awaitsAdmission');
/** Whether the round counts against its account's limit on concurrent rounds. */
export const holdsSlot = hasTag('holdsSlot');
