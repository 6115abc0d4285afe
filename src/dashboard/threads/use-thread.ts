import { useEffect, useEffectEvent, useState } from 'react';
import { isPanelId } from '../../contract/ids.ts';
import type { ThreadView, TurnView } from '../../contract/threads/views.ts';
import { call } from '../engine/api.ts';
import { lastChange } from '../engine/changes.ts';
import { useQuery, type Query } from '../engine/use-query.ts';

/** How many turns a thread opens with. */
const FIRST_TURNS = 3;
const RETRY_MS = 2000;

export const hasRound = ({ id, answers }: TurnView, roundId: string | undefined): boolean =>
  id === roundId || answers.some((answer) => answer.id === roundId);

/** The id that stands for a turn in a command: its panel's, or that of its answer's last part. */
export const jobOf = ({ id, answers }: TurnView): string => (isPanelId(id) ? id : answers[0]!.id);

export const hasEnded = ({ answers }: TurnView): boolean => answers.every(({ ended_at }) => ended_at);

/** The known turns, with the latest in place of their end. An unchanged turn stays the same object, and is not drawn again. */
function merged(known: TurnView[], latest: TurnView[]): TurnView[] {
  const joinsAt = known.findIndex(({ id }) => id === latest[0]?.id);
  const reused = (turn: TurnView): TurnView => {
    const same = known.find(({ id }) => id === turn.id);
    return same && JSON.stringify(same) === JSON.stringify(turn) ? same : turn;
  };
  return [...known.slice(0, Math.max(0, joinsAt)), ...latest.map(reused)];
}

/**
 * A thread, live. It has its latest turns at once, so that a long one opens as fast as a short one. The latest and the
 * unfinished are polled. Earlier ones are fetched once, and again if one may have changed.
 */
export function useThread(id: string): Query<ThreadView> {
  const [turns, setTurns] = useState<TurnView[]>([]);
  const unfinishedAt = turns.findIndex((turn) => !hasEnded(turn));
  const last = Math.max(FIRST_TURNS, unfinishedAt < 0 ? 0 : turns.length - unfinishedAt);
  const query = useQuery('thread', { id, last }, (changed) => turns.some((turn) => hasRound(turn, changed)));
  const latest = query.data;
  const [mergedFrom, setMergedFrom] = useState(latest);
  if (latest !== mergedFrom) {
    setMergedFrom(latest);
    setTurns(merged(turns, latest?.turns ?? []));
  }

  const [fetches, setFetches] = useState(0);
  // When changes may have been missed, only a turn without an answer can be out of date.
  const mayHaveChanged = useEffectEvent((changed: string | undefined) =>
    turns.slice(0, -last).some((turn) => (changed ? hasRound(turn, changed) : turn.answers.some(({ error }) => error))),
  );
  useEffect(() => lastChange.subscribe(() => mayHaveChanged(lastChange.get()?.id) && setFetches((n) => n + 1)), []);

  const missing = (latest?.turn_count ?? 0) - turns.length;
  const onFetched = useEffectEvent((output: ThreadView | undefined) => {
    // The live turns may be newer than these.
    if (output) setTurns((known) => merged(merged(known, output.turns), known.slice(-last)));
    else setTimeout(() => setFetches((n) => n + 1), RETRY_MS);
  });
  useEffect(() => {
    const leaving = new AbortController();
    if (missing !== 0 || fetches > 0)
      void call('thread', { id }, leaving.signal).then(({ output }) => leaving.signal.aborted || onFetched(output));
    return () => leaving.abort();
  }, [id, missing, fetches]);

  const isGone = query.failure?.code === 'unknown_round';
  return { ...query, data: latest && !isGone ? { ...latest, turns } : undefined };
}
