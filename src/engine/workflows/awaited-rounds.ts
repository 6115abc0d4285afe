import type { Round } from '../../../machines/round/record.ts';
import { continuationIdOf, hasEnded } from '../../../machines/round/state.ts';
import { isPanelId } from '../../contract/ids.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import type { Store } from '../../store/connection.ts';
import { roundsInPanel } from '../../store/panels.ts';
import { findRound } from '../../store/records.ts';
import { personNeeded, viewRounds } from '../rounds/view.ts';

/** The unfinished round that this one depends on: the one that it follows or goes on in, or else itself. */
async function roundAtWork(store: Store, round: Round): Promise<Round | undefined> {
  const isOver = hasEnded(round.step);
  const otherId = isOver ? continuationIdOf(round) : round.step === 'queued' && round.request.parentId;
  const other = otherId ? (await findRound(store, otherId))?.round : undefined;
  if (other && (isOver || !hasEnded(other.step))) return roundAtWork(store, other);
  return isOver ? undefined : round;
}

async function roundsOf(store: Store, child: string): Promise<Round[]> {
  const rounds = isPanelId(child) ? await roundsInPanel(store, child) : [(await findRound(store, child))?.round];
  const atWork = await Promise.all(rounds.map(async (round) => round && roundAtWork(store, round)));
  return atWork.filter((round) => !!round);
}

/** The round that best explains why a run waits for these rounds and panels: first one that needs a person. */
export async function roundHoldingUp(store: Store, children: string[]): Promise<RoundView | undefined> {
  const views = await viewRounds(store, (await Promise.all(children.map((child) => roundsOf(store, child)))).flat());
  return (
    views.find(personNeeded) ??
    views.find(({ waiting }) => waiting && waiting.code !== 'turn') ??
    views.find(({ waiting }) => !waiting) ??
    views[0]
  );
}
