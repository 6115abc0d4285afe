import type { UpdateOf } from '../../contract/index.ts';
import { Cell } from '../cell.ts';
import { follow } from './stream.ts';

export const connection = new Cell<'connecting' | 'live' | 'lost'>('connecting');

/** The latest change of a round or run. It is set to undefined when anything may have changed. */
export const lastChange = new Cell<UpdateOf<'watch'> | undefined>(undefined);

export const refreshEverything = (): void => lastChange.set(undefined);

export function watchChanges(): () => void {
  // Both states refresh all queries: changes may have been missed, and a failing query can say why the stream broke.
  const become = (state: 'live' | 'lost'): void => {
    connection.set(state);
    refreshEverything();
  };
  return follow(
    'watch',
    {},
    { update: (change) => lastChange.set(change), opened: () => become('live'), broke: () => become('lost') },
  );
}
