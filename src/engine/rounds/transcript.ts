import type { Round } from '../../../machines/round/record.ts';
import { paragraphs } from '../../contract/text.ts';
import type { Store } from '../../store/connection.ts';
import { keys } from '../../store/keys.ts';
import { findRound, readText } from '../../store/records.ts';
import { roundsReachedFrom } from '../../store/threads.ts';

export const TRANSCRIPT_NAME = 'earlier-conversation.md';
export const BEGAN_ELSEWHERE = 'It began with another assistant, and goes on with you.';

/** A round's prompt, without the transcript that went before it. */
export async function ownPromptOf(store: Store, { id, request }: Round): Promise<string> {
  return (await readText(store, id, 'prompt')).slice(request.transcript?.chars);
}

/**
 * What was said before a round: in its conversation, and in those that this one continues. Unlike its thread, that has
 * no branch which went to another site. Of a panel from which the thread was carried, it has every answer. Oldest first.
 */
export async function historyOf(store: Store, latest: Round): Promise<Round[]> {
  const rounds = await roundsReachedFrom(store, latest, async ({ request, conversation, rolledOverFrom }) => {
    const parent = request.transcript && (await findRound(store, request.parentId!))?.round;
    const panel = parent?.request.panel;
    const conversations = [conversation, rolledOverFrom].map((one) => one && keys.sentIn(one.id));
    return { ids: [request.parentId], sets: [...conversations, panel && keys.index('panel', panel.id)] };
  });
  return rounds
    .filter(({ id, sent }) => sent === 'yes' && id !== latest.id)
    .toSorted((one, other) => one.acceptedAt! - other.acceptedAt!);
}

async function exchangeOf(store: Store, round: Round, namesSites: boolean): Promise<string> {
  const { id, step, request } = round;
  const names = request.attachments.map(({ name }) => name).join(', ');
  const [prompt, answer] = await Promise.all([ownPromptOf(store, round), readText(store, id, 'answer')]);
  const notes = [namesSites && request.provider, step !== 'captured' && 'unfinished'].filter(Boolean).join(', ');
  return paragraphs(
    '## User',
    names && `Attached: ${names}`,
    prompt,
    answer && `## Assistant${notes && ` (${notes})`}`,
    answer,
  );
}

/** Rounds as a model is to read them. `preface` says why they are here, and where the next message is. */
export async function transcriptOf(store: Store, rounds: Round[], preface: string): Promise<string> {
  const namesSites = rounds.some(({ request }) => request.provider !== rounds[0]!.request.provider);
  const exchanges = await Promise.all(rounds.map((round) => exchangeOf(store, round, namesSites)));
  return `${paragraphs('# The conversation so far', preface, ...exchanges)}\n`;
}
