import type { Modes } from '../../../machines/round/modes.ts';
import { newRound, type Round } from '../../../machines/round/record.ts';
import { continuationIdOf } from '../../../machines/round/state.ts';
import { storeTime, type Store } from '../../store/connection.ts';
import { createRound } from '../../store/create.ts';
import { findRound, readRounds, readText } from '../../store/records.ts';
import { derivedFrom } from './plan.ts';
import { repairPrompt } from './schema-prompts.ts';

const CONTINUE =
  'Your last answer was cut off. Go on from exactly where it stopped, in mid-word or inside a code block if need be. Repeat nothing, and add no preface.';

/** What a round's continuation is called and asks, and the modes in which it differs. */
async function nextStepOf(store: Store, parent: Round): Promise<{ purpose: string; prompt: string; modes: Modes }> {
  const { id, request, problem } = parent;
  const { continuations, schema } = request.modes!;
  if (problem!.code === 'answer_cut_off')
    return { purpose: 'Continue', prompt: CONTINUE, modes: { continuations: continuations! - 1, continues: true } };
  const prompt = repairPrompt(request.title, await readText(store, id, 'answer'), problem!.message, schema!);
  return { purpose: 'Repair', prompt, modes: { mayRepair: undefined, continues: undefined, repairs: true } };
}

/**
 * Queues the round that asks for the rest of a cut-off answer or for a repair, if one is due, and returns its id. The id
 * is derived, so it is queued once. It takes over the fingerprint, so the same command, run again, attaches to it.
 */
export async function ensureContinuation(store: Store, parent: Round): Promise<string | null> {
  const id = continuationIdOf(parent);
  if (!id) return null;
  const [now, { purpose, prompt, modes }] = await Promise.all([storeTime(store), nextStepOf(store, parent)]);
  const { request } = parent;
  const continuation = newRound(
    id,
    {
      ...derivedFrom(request, purpose, prompt, now),
      profiles: [request.profile],
      parentId: parent.id,
      url: null,
      tab: null,
      files: null,
      // Only the conversation that has the answer can go on from it.
      mayRollOver: false,
      modes: { ...request.modes, tools: undefined, work: undefined, power: undefined, repairs: undefined, ...modes },
    },
    parent.conversation,
    now,
  );
  await createRound(store, continuation, { prompt, again: true });
  return id;
}

/** The last stored part of a round's answer: its latest continuation, or else the round itself. */
export async function lastPartOf(store: Store, round: Round): Promise<Round> {
  const id = continuationIdOf(round);
  const next = id && (await findRound(store, id));
  return next ? lastPartOf(store, next.round) : round;
}

/** Like `lastPartOf`, but first queues a continuation that is due. For whoever acts on the rest of the answer. */
export async function ensureLastPart(store: Store, round: Round): Promise<Round> {
  const last = await lastPartOf(store, round);
  const id = await ensureContinuation(store, last);
  const next = id && (await findRound(store, id));
  return next ? ensureLastPart(store, next.round) : last;
}

export const followUpId = (firstId: string, number: number): string => `${firstId}f${number}`;

/** The rounds that an id stands for, latest first: the whole series for its last `--follow-up`, else the one round. */
export async function seriesEndingAt(store: Store, round: Round): Promise<Round[]> {
  const firstId = round.request.modes?.firstId ?? round.id;
  const count = Number(/^f(\d+)$/.exec(round.id.slice(firstId.length))?.[1] ?? 0);
  const isLast = count > 0 && !(await findRound(store, followUpId(firstId, count + 1)));
  const earlierIds = isLast ? Array.from({ length: count }, (_, at) => (at ? followUpId(firstId, at) : firstId)) : [];
  return [round, ...(await readRounds(store, earlierIds.toReversed()))];
}
