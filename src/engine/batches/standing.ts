import type { Round } from '../../../machines/round/record.ts';
import { accountOf, continuationIdOf, stateOf, type State } from '../../../machines/round/state.ts';
import { holdsSlot } from '../../../machines/round/tags.ts';
import type { RowState } from '../../contract/batches/views.ts';
import type { Row } from '../../home/batch-files.ts';
import { followPointer } from '../../store/archive-read.ts';
import type { Store } from '../../store/connection.ts';
import type { EngineEvent } from '../../store/event-bus.ts';
import { keys } from '../../store/keys.ts';
import { findRound } from '../../store/records.ts';
import { lastPartOf } from '../rounds/continuations.ts';

/** How a row stands, by its latest round. */
export interface Standing extends Pick<Round, 'id' | 'sent' | 'problem' | 'answer' | 'endedAt'> {
  state: Exclude<RowState, 'missing'>;
  account: string;
  /** The round that asked the row's prompt, where `id` only goes on from it. */
  firstId: string;
  /** The ids of all the row's rounds. */
  ids: string[];
  /** A row that is asked again gets a round with the next attempt's key. */
  attempt: number;
}

export type StandingRow = Row & { standing: Standing | undefined };

const READ_AT_ONCE = 250;
const MAX_REMEMBERED = 200_000;

const rowStateOf: Record<State, Standing['state']> = {
  queued: 'queued',
  dispatching: 'running',
  awaiting: 'running',
  needs_human: 'needs_human',
  captured: 'answered',
  failed: 'failed',
  cancelled: 'cancelled',
};

/** The standings by row key, each until one of its rounds changes. So a batch of 10,000 is read once, not at each look. */
const remembered = new Map<string, Promise<Standing | undefined>>();
const rowKeys = new Map<string, string>();

export const attemptKey = (key: string, attempt: number): string => (attempt === 1 ? key : `${key}#${attempt}`);
export const hasNoAnswer = (standing?: Standing): boolean =>
  standing?.state === 'failed' || standing?.state === 'cancelled';
export const isUnfinished = (standing?: Standing): boolean => standing?.endedAt === null;

/** Whether a row may be asked again. If the site may have its prompt, that takes a person's word about that round. */
export const mayAskAgain = (standing?: Standing): boolean => hasNoAnswer(standing) && standing!.sent !== 'unknown';

export const forgetRow = (key: string): void => void remembered.delete(key);

/** The daemon calls this with each event. */
export function forgetChanged(event: EngineEvent): void {
  if (event.kind === 'change' && rowKeys.has(event.id)) forgetRow(rowKeys.get(event.id)!);
  if (event.kind !== 'resync' && rowKeys.size < MAX_REMEMBERED) return;
  remembered.clear();
  rowKeys.clear();
}

async function readAttempt(store: Store, key: string, attempt: number): Promise<Standing | undefined> {
  const firstId = await followPointer(store, keys.byKey(attemptKey(key, attempt)));
  if (firstId === null) return undefined;
  rowKeys.set(firstId, key);
  const first = (await findRound(store, firstId))?.round;
  if (!first) return undefined;
  const round = await lastPartOf(store, first);
  const { id, sent, problem, answer } = round;
  const goesOn = continuationIdOf(round) !== null;
  // Only a first round's changes are noticed, and a caller may hear of a round's end before this process does.
  if (goesOn || holdsSlot(round) || (round !== first && round.step !== 'captured')) forgetRow(key);
  const ending = goesOn
    ? { state: 'running' as const, endedAt: null }
    : { state: rowStateOf[stateOf(round)], endedAt: round.endedAt };
  return {
    id,
    firstId,
    ids: [...new Set([firstId, id])],
    attempt,
    sent,
    problem,
    answer,
    account: accountOf(round),
    ...ending,
  };
}

/** A failed attempt may have been deleted, so the one after a gap is looked for too. */
async function readStanding(store: Store, key: string, attempt = 1): Promise<Standing | undefined> {
  const own = (await readAttempt(store, key, attempt)) ?? (await readAttempt(store, key, attempt + 1));
  const next = own && hasNoAnswer(own) && (await readStanding(store, key, own.attempt + 1));
  return next ? { ...next, ids: [...own.ids, ...next.ids] } : own;
}

function standingOf(store: Store, key: string): Promise<Standing | undefined> {
  const known = remembered.get(key);
  if (known) return known;
  const reading = readStanding(store, key);
  remembered.set(key, reading);
  reading.then(
    (found) => found ?? forgetRow(key),
    () => forgetRow(key),
  );
  return reading;
}

/** Maps in groups, so that a long batch neither opens too many archive files nor keeps Redis from other work. */
export async function mapInGroups<Item, Result>(
  items: Item[],
  map: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let at = 0; at < items.length; at += READ_AT_ONCE)
    results.push(...(await Promise.all(items.slice(at, at + READ_AT_ONCE).map(map))));
  return results;
}

export async function withStandings<One extends Pick<Row, 'key'>>(store: Store, rows: One[]) {
  const standings = await mapInGroups(rows, ({ key }) => standingOf(store, key));
  return rows.map((row, at) => ({ ...row, standing: standings[at] }));
}
