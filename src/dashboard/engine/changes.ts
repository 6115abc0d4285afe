import type { UpdateOf } from '../../contract/index.ts';
import { Cell } from '../cell.ts';
import { follow } from './stream.ts';

export const connection = new Cell<'connecting' | 'live' | 'lost'>('connecting');

/** Set at each change of a round or a run or, if anything may have changed, to nothing. */
export const lastChange = new Cell<UpdateOf<'watch'> | undefined>(undefined);

export const refreshEverything = (): void => lastChange.set(undefined);

export function watchChanges(): () => void {
  // Either way changes may have been missed, and a query that fails can say why the stream did.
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
