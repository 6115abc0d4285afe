import type { Round } from '../../machines/round/record.ts';
import { parseDuration } from '../contract/duration.ts';
import { assertProvider } from '../contract/prompt.ts';
import type { Filter } from '../contract/rounds.ts';
import { storeTime, type Store } from '../store/connection.ts';
import { listRounds } from '../store/listing.ts';
import type { Handler } from './context.ts';
import { viewRounds } from './view.ts';

export async function selectRounds(store: Store, { since, ...criteria }: Filter, limit: number): Promise<Round[]> {
  if (criteria.provider) assertProvider(criteria.provider);
  if (since === undefined) return listRounds(store, criteria, 0, limit);
  const agoMs = parseDuration(since);
  return listRounds(store, criteria, agoMs >= 0 ? (await storeTime(store)) - agoMs : Date.parse(since), limit);
}

export const rounds: Handler<'rounds'> = async ({ limit, ...filter }, { store }) => {
  const found = await selectRounds(store, filter, limit + 1);
  return { rounds: await viewRounds(store, found.slice(0, limit)), more: found.length > limit };
};
