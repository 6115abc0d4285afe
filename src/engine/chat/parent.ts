import type { Choice, Round } from '../../../machines/round/record.ts';
import { sha256 } from '../../base/files.ts';
import { profileNamesIn } from '../../home/profiles.ts';
import type { Settings } from '../../home/settings.ts';
import { providerNamed } from '../../providers/index.ts';
import { membersOf } from '../../store/archive-read.ts';
import type { Store } from '../../store/connection.ts';
import { replyHashOf } from '../../store/indexes.ts';
import { keys } from '../../store/keys.ts';
import { findRound, readRounds, roundsSentIn, skipUnreadable } from '../../store/records.ts';
import { lastPartOf } from '../rounds/continuations.ts';
import { choiceForNewChat } from '../rounds/plan.ts';
import { schemaInstruction } from '../rounds/schema-prompts.ts';
import { filesOf, promptOf, splitAtLastAnswer, type ChatMessage } from './messages.ts';
import type { ChatModel } from './models.ts';

/** Many rounds may have the same short answer. Only the latest of them are compared with a history. */
const MAX_CANDIDATES = 50;

const hashOfAnswer = ({ text }: ChatMessage): string => sha256(text.trimEnd());

/** Whether a round sent exactly these messages. */
function asked({ request }: Round, messages: ChatMessage[]): boolean {
  const hashes = (files: { hash: string }[]): string => files.map(({ hash }) => hash).join();
  try {
    const schema = request.modes?.schema;
    const prompt = promptOf(messages) + (schema ? `\n\n${schemaInstruction(schema)}` : '');
    return request.promptHash === sha256(prompt) && hashes(request.attachments) === hashes(filesOf(messages));
  } catch (error) {
    return !!skipUnreadable(error);
  }
}

/** The rounds that end in `round`, if they are the whole of this history and its conversation began with them. */
async function threadOf(
  store: Store,
  round: Round,
  history: ChatMessage[],
  answer: ChatMessage,
): Promise<Round[] | null> {
  if (round.request.panel || replyHashOf(round) !== hashOfAnswer(answer)) return null;
  // A repaired value answers the round before its own.
  const asker = round.request.modes?.repairs ? (await findRound(store, round.request.parentId!))?.round : round;
  if (!asker) return null;
  const turn = [...new Set([asker, round])];
  const { parentId, url, tab } = asker.request;
  if (parentId === null) return url === null && tab === null && asked(asker, history) ? turn : null;
  const split = splitAtLastAnswer(history);
  const parent = split && asked(asker, split.after) && (await findRound(store, parentId));
  const earlier = parent && (await threadOf(store, await lastPartOf(store, parent.round), split.before, split.answer));
  return earlier ? [...earlier, ...turn] : null;
}

/** Whether no other round is in the thread's conversation, or on its way there. */
async function isAlone(store: Store, thread: Round[]): Promise<boolean> {
  const { id, conversation } = thread.at(-1)!;
  if (!conversation || (await membersOf(store, keys.index('parent', id))).length > 0) return false;
  return (await roundsSentIn(store, conversation.id)).every((sent) => thread.some((own) => own.id === sent.id));
}

/** Whether a follow-up of this round would run where, and with the model that, a new chat would. */
function suits({ request }: Round, wanted: ChatModel, settings: Settings): boolean {
  const { provider, profile, choice, modes } = request;
  if (provider !== wanted.provider || modes?.temporary || modes?.archive || modes?.work) return false;
  if (settings.profile !== null && !profileNamesIn(settings.profile).includes(profile)) return false;
  const usual = choiceForNewChat(provider, wanted, settings);
  // A follow-up keeps whatever its parent chose and it does not name.
  const fits = (part: keyof Choice): boolean => !!wanted[part] || choice[part] === null || choice[part] === usual[part];
  return fits('model') && fits('effort');
}

/** The stored round whose conversation is exactly this history up to its last answer, and has gone no further. */
export async function findParent(store: Store, messages: ChatMessage[], wanted: ChatModel, settings: Settings) {
  const split = splitAtLastAnswer(messages);
  if (!split || !providerNamed(wanted.provider).abilities.includes('follow')) return undefined;
  const ids = await membersOf(store, keys.byAnswer(hashOfAnswer(split.answer)));
  for (const round of await readRounds(store, ids.slice(-MAX_CANDIDATES).toReversed())) {
    const thread = suits(round, wanted, settings) && (await threadOf(store, round, split.before, split.answer));
    if (thread && (await isAlone(store, thread))) return { id: round.id, messages: split.after };
  }
  return undefined;
}
