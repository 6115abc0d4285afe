import type { ChangeView } from '../contract/rounds/views.ts';
import type { RunStateChange } from '../contract/workflows/views.ts';
import { keys } from './keys.ts';
import type { Write } from './indexes.ts';

const MAX_ENTRIES = '100000';

/** Adds to the outbox in the commit that ends, parks or announces the wait of a round or run, so no crash comes between. */
export const outboxWrite = (machine: string, change: ChangeView | RunStateChange): Write => [
  'XADD',
  keys.outbox(machine),
  'MAXLEN',
  '~',
  MAX_ENTRIES,
  '*',
  'change',
  JSON.stringify(change),
];
