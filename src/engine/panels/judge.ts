import { answeredIn, owesJudge, type Panel } from '../../../machines/round/panel.ts';
import { newRound, type Round } from '../../../machines/round/record.ts';
import { reduce } from '../../../machines/round/reduce.ts';
import { crashWindow } from '../../base/crash-window.ts';
import { sha256 } from '../../base/files.ts';
import { storeTime, type Store } from '../../store/connection.ts';
import { createRound } from '../../store/create.ts';
import { readText } from '../../store/records.ts';
import { derivedFrom } from '../rounds/plan.ts';
import { historyOf, ownPromptOf } from '../rounds/transcript.ts';
import { judgePromptOf } from './judge-prompt.ts';

const CUT = 'The judge was shown only the start of a text that was too long for its prompt.';

const isUsers = ({ request: { modes, panel } }: Round): boolean =>
  !(modes?.continues ?? modes?.repairs ?? panel?.compared);

/** What a panel was asked. The judge starts a new chat, so a follow-up comes after the prompts that led to it. */
async function questionOf(store: Store, first: Round): Promise<string> {
  const earlier = first.request.parentId === null ? [] : await historyOf(store, first);
  const turns = earlier.filter((round) => round.createdAt < first.createdAt && isUsers(round));
  const prompts = await Promise.all([...turns, first].map((round) => ownPromptOf(store, round)));
  return [...new Set(prompts.toReversed())]
    .toReversed()
    .join('\n\n(Once that had been answered, the user went on:)\n\n');
}

async function judgeOf(store: Store, panel: Panel): Promise<{ round: Round; prompt: string }> {
  const { terms, members, first } = panel;
  const id = `${first.id}j`;
  const answered = answeredIn(panel);
  const [now, question, answers] = await Promise.all([
    storeTime(store),
    questionOf(store, first),
    Promise.all(
      answered.map(async (one) => ({ seat: members.indexOf(one), text: await readText(store, one.id, 'answer') })),
    ),
  ]);
  const { request } = first;
  const files = request.attachments.map(({ name }) => name);
  const { prompt, isCut } = judgePromptOf({ question, answers, files, schema: terms.judge!.modes?.schema });
  const asked = {
    ...derivedFrom(request, 'Judge', prompt, now),
    modes: undefined,
    parentId: null,
    ...terms.judge,
    panel: { ...terms, compared: answered.map((one) => one.request.provider) },
    fingerprint: sha256(id),
  };
  return { round: { ...newRound(id, asked, null, now), warnings: isCut ? [CUT] : [] }, prompt };
}

/**
 * Stores the judge's round. Its id is derived, so it is stored once however many try. A cancelled panel stores it as
 * cancelled, so that an answer that arrives meanwhile cannot queue it.
 */
export async function storeJudge(store: Store, panel: Panel, as: 'queued' | 'cancelled'): Promise<void> {
  const { round, prompt } = await judgeOf(store, panel);
  const stamp = { at: round.createdAt, account: { heldByAnother: false, layoutFailures: 0 } };
  const stored = as === 'queued' ? round : reduce(round, { type: 'cancel', ...stamp })!.round;
  crashWindow('before', 'judge');
  await createRound(store, stored, { prompt, again: true });
  crashWindow('after', 'judge');
}

/** Queues the panel's judge if that is due. */
export async function ensureJudge(store: Store, panel: Panel): Promise<void> {
  if (owesJudge(panel)) await storeJudge(store, panel, 'queued');
}
