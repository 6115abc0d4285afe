import type { Round } from '../../../machines/round/record.ts';
import { candidateAccountsOf } from '../../../machines/round/state.ts';
import { awaitsAdmission } from '../../../machines/round/tags.ts';
import type { Filter } from '../../contract/rounds/fields.ts';
import { parseSince } from '../../contract/times.ts';
import { providerNamed } from '../../providers/index.ts';
import { storeTime, type Store } from '../../store/connection.ts';
import { mentions, scanRounds, type Cursor } from '../../store/listing.ts';
import { listRuns, type LoadedRun } from '../../store/runs.ts';
import { oldestUnfinished } from '../../store/statistics.ts';

/** A search reads each round's text, so one page of it looks at no more rounds than this. */
const MAX_SEARCHED = 5000;

/** The time that `--since` names. */
export async function startOf(store: Store, since: string | undefined): Promise<number> {
  return since === undefined ? 0 : parseSince(since, await storeTime(store));
}

const waitsFor = (round: Round, account: string): boolean =>
  awaitsAdmission(round) && candidateAccountsOf(round).includes(account);

/** The rounds that match, newest first. `next` is where the next page starts, unless this is the last. */
export async function selectRounds(
  store: Store,
  { since, search, text, waiting_for: account, ...criteria }: Filter,
  limit = Infinity,
  cursor?: Cursor,
): Promise<{ rounds: Round[]; next?: Cursor }> {
  if (criteria.provider) providerNamed(criteria.provider);
  const from = Math.max(await startOf(store, since), account === undefined ? 0 : await oldestUnfinished(store));
  const among = search === undefined ? undefined : new Set(await store.home.search.call('ids', search));
  const rounds: Round[] = [];
  let searched = 0;
  for await (const page of scanRounds(
    store,
    criteria,
    from,
    text === undefined ? limit + 1 : Infinity,
    cursor,
    among,
  )) {
    for (const round of page.filter((one) => account === undefined || waitsFor(one, account)))
      if (text === undefined || (await mentions(store, round, text))) rounds.push(round);
    if (rounds.length > limit) return { rounds: rounds.slice(0, limit), next: rounds[limit - 1] };
    if (limit < Infinity && (searched += page.length) >= MAX_SEARCHED && text !== undefined)
      return { rounds, next: page.at(-1) };
  }
  return { rounds };
}

export const hasCriteria = (filter: object): boolean => Object.values(filter).some((value) => value !== undefined);

/** The runs that match. A run has only a label and a state, so any other criterion leaves none. */
export async function selectRuns(store: Store, { label, state, ...others }: Filter): Promise<LoadedRun[]> {
  return hasCriteria(others) ? [] : listRuns(store, { label, state });
}
