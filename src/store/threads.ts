import type { Round } from '../../machines/round/record.ts';
import { hasEnded, stateOf } from '../../machines/round/state.ts';
import { firstRoundIdOf } from '../contract/ids.ts';
import { membersOf } from './archive-read.ts';
import type { Store } from './connection.ts';
import { keys } from './keys.ts';
import { readRounds } from './records.ts';
import type { Outline } from './search-index.ts';

/*
 * A thread has no record. It is the rounds that are linked: by a follow-up, by a panel, or by having been sent in one
 * conversation.
 */

/** A round's links. One that sends no message, such as a download, has none and is in no thread. */
export function linksOf({ request, sent, conversation }: Round) {
  return {
    parent: request.parentId,
    panel: request.panel?.id ?? null,
    conversation: sent === 'yes' && !request.modes?.errand ? (conversation?.id ?? null) : null,
  };
}

export const oldestFirst = (one: Round, other: Round): number =>
  one.createdAt - other.createdAt || one.id.localeCompare(other.id, 'en', { numeric: true });

/** What leads from a round to others: their ids, and the sorted sets that they are in. */
type Leads = Record<'ids' | 'sets', (string | null | undefined)[]>;

/** This round and all that can be reached from it, oldest first. */
export async function roundsReachedFrom(
  store: Store,
  start: Round,
  leadsFrom: (round: Round) => Promise<Leads>,
): Promise<Round[]> {
  const [found, seen] = [[start], new Set([start.id])];
  const isNew = (name: string | null | undefined): name is string => !!name && !seen.has(name) && !!seen.add(name);
  for (let latest = [start]; latest.length > 0; found.push(...latest)) {
    const leads = await Promise.all(latest.map(leadsFrom));
    const members = await membersOf(store, ...leads.flatMap(({ sets }) => sets).filter(isNew));
    const rounds = await readRounds(store, [...leads.flatMap(({ ids }) => ids), ...members].filter(isNew));
    latest = rounds.filter(({ request }) => !request.modes?.errand);
  }
  return found.toSorted(oldestFirst);
}

/** The rounds of the thread that this one is in, oldest first. */
export function threadOf(store: Store, start: Round): Promise<Round[]> {
  return roundsReachedFrom(store, start, async (round) => {
    const { parent, panel, conversation } = linksOf(round);
    const sets = [
      keys.index('parent', round.id),
      parent && keys.index('parent', parent),
      panel && keys.index('panel', panel),
      conversation && keys.sentIn(conversation),
    ];
    return { ids: [parent], sets };
  });
}

/** What a list of threads needs to know of each round. */
export interface Entry {
  id: string;
  provider: string;
  state: string;
  /** 0 for a continuation, a repair and each round of a panel but its first: they belong to another round's turn. */
  turns: number;
}

export function entryOf(round: Round): Entry {
  const { id, request } = round;
  const isPart =
    request.modes?.continues ?? request.modes?.repairs ?? (request.panel && firstRoundIdOf(request.panel.id) !== id);
  return { id, provider: request.provider, state: stateOf(round), turns: isPart ? 0 : 1 };
}

/** A thread's outline, from its rounds' entries, oldest first. */
export function outlineOf(entries: Entry[]): Outline {
  return {
    firstId: entries[0]!.id,
    lastId: (entries.findLast(({ state }) => !hasEnded(state)) ?? entries.at(-1)!).id,
    providers: [...new Set(entries.map(({ provider }) => provider))],
    turns: entries.reduce((sum, { turns }) => sum + turns, 0),
  };
}
