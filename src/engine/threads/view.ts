import { panelOf, roundsOf } from '../../../machines/round/panel.ts';
import type { Round } from '../../../machines/round/record.ts';
import { continuationIdOf, stateOf } from '../../../machines/round/state.ts';
import { iso } from '../../base/time.ts';
import { isPanelId } from '../../contract/ids.ts';
import type { ThreadSummary, ThreadView, TurnView } from '../../contract/threads/views.ts';
import type { Store } from '../../store/connection.ts';
import { findPanel, loadPanel } from '../../store/panels.ts';
import { loadRound, readRounds } from '../../store/records.ts';
import type { Outline } from '../../store/search-index.ts';
import { entryOf, outlineOf, threadOf } from '../../store/threads.ts';
import { viewPanel } from '../panels/view.ts';
import { viewRound } from '../rounds/view.ts';
import { ownPromptOf } from '../rounds/transcript.ts';

const jobIdOf = ({ id, request }: Round): string => request.panel?.id ?? id;

/** The rounds of the thread that a round or panel is in, oldest first. */
export async function loadThread(store: Store, id: string): Promise<Round[]> {
  return threadOf(store, isPanelId(id) ? (await loadPanel(store, id)).first : (await loadRound(store, id)).round);
}

/** Undefined if the thread has just been deleted. */
export async function summaryOf(store: Store, outline: Outline): Promise<ThreadSummary | undefined> {
  const [first, last] = await readRounds(store, [outline.firstId, outline.lastId]);
  if (!first || !last) return undefined;
  const panel = last.request.panel && (await findPanel(store, last.request.panel.id));
  return {
    id: jobIdOf(first),
    title: first.request.title,
    label: last.request.label ?? first.request.label,
    providers: outline.providers,
    turn_count: outline.turns,
    state: panel ? (await viewPanel(store, panel, { withText: false })).state : stateOf(last),
    last_id: jobIdOf(last),
    conversation_url: panel ? null : (last.conversation?.url ?? null),
    created_at: iso(first.createdAt),
    updated_at: iso(last.updatedAt),
  };
}

/** The rounds whose answers a turn shows: a panel's, or else the round's own last part. */
function answeringRounds(first: Round, thread: Map<string | null, Round>): Round[] {
  const { panel } = first.request;
  const whole = panel && panelOf([...thread.values()].filter(({ request }) => request.panel?.id === panel.id));
  if (whole) return roundsOf(whole);
  const continuation = thread.get(continuationIdOf(first));
  return continuation ? answeringRounds(continuation, thread) : [first];
}

async function viewTurn(store: Store, first: Round, thread: Map<string | null, Round>): Promise<TurnView> {
  const answers = answeringRounds(first, thread).map(async (round) => ({
    ...(await viewRound(store, round)),
    ...(round.request.panel?.compared && { is_judge: true as const }),
  }));
  const [prompt, ...views] = await Promise.all([ownPromptOf(store, first), ...answers]);
  return { id: jobIdOf(first), prompt, answers: views };
}

/** A thread with all of its turns, or only the `last` few. */
export async function viewThread(store: Store, rounds: Round[], last = Infinity): Promise<ThreadView> {
  const thread = new Map(rounds.map((round) => [round.id, round]));
  const turns = rounds
    .filter((round) => entryOf(round).turns > 0)
    .slice(-last)
    .map((first) => viewTurn(store, first, thread));
  const [summary, ...views] = await Promise.all([summaryOf(store, outlineOf(rounds.map(entryOf))), ...turns]);
  return { ...summary!, turns: views };
}
