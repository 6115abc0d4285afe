import { branchTo, storedReplies } from '../wire/stored.ts';
import type { Parser, PartialReading, ReplyStatus } from '../wire/types.ts';
import { asText, isTree, jsonOf, pathOf } from '../wire/values.ts';
import { citationsIn, withCitations } from './citations.ts';

/** A message, the same in a stream and in a stored conversation. */
export interface Message {
  id?: string;
  author?: { role?: string };
  content?: { content_type?: string; parts?: unknown[] };
  status?: string;
  end_turn?: boolean | null;
  recipient?: string;
  channel?: string | null;
  metadata?: {
    model_slug?: string;
    content_references?: unknown;
    finish_details?: { type?: string };
    is_visually_hidden_from_conversation?: boolean;
    is_thinking_preamble_message?: boolean;
  };
}

interface StoredConversation {
  conversation_id?: unknown;
  current_node?: string;
  mapping?: Record<string, { parent?: string | null; message?: Message | null }>;
}

/** The stored text of a component-tree answer only points at it. */
const POINTER = '::chatgpt-content-reference{';

function isForTheUser({ author, recipient = 'all', content, channel, metadata }: Message): boolean {
  const hidden = metadata?.is_visually_hidden_from_conversation || metadata?.is_thinking_preamble_message;
  return (
    author?.role === 'assistant' &&
    recipient === 'all' &&
    content?.content_type === 'text' &&
    (channel ?? 'final') === 'final' &&
    !hidden
  );
}

function imagesIn(messages: Message[]): string[] {
  const parts = messages.flatMap(({ author, channel, content }) =>
    author?.role === 'tool' && (channel ?? 'final') === 'final' ? (content?.parts ?? []) : [],
  );
  const images = parts.filter(isTree).filter(({ content_type }) => content_type === 'image_asset_pointer');
  return [...new Set(images.map(({ asset_pointer }) => asText(asset_pointer) ?? ''))];
}

function endingOf(answer: Message | undefined, text: string): ReplyStatus {
  const ending = answer?.metadata?.finish_details?.type ?? 'stop';
  if (ending === 'max_tokens') return 'cut_off';
  if (ending === 'interrupted') return 'stopped';
  const endedNormally = ending === 'stop' && answer?.status === 'finished_successfully' && answer.end_turn === true;
  return endedNormally && !text.includes(POINTER) ? 'finished' : 'no_text';
}

/** What a turn's messages say, supposing that no more will come. */
export function readTurn(messages: Message[]): PartialReading {
  const answer = messages.findLast(isForTheUser);
  const parts = answer?.content?.parts;
  const text = Array.isArray(parts) && parts.every((part) => typeof part === 'string') ? parts.join('') : '';
  return {
    status: endingOf(answer, text),
    text,
    linkedText: withCitations(text, answer?.metadata?.content_references),
    citations: citationsIn(answer?.metadata?.content_references),
    images: imagesIn(messages),
    model: asText(answer?.metadata?.model_slug),
    answerId: asText(answer?.id),
    messageIds: messages.flatMap(({ id }) => asText(id) ?? []),
  };
}

function storedAnswer(body: Buffer, isOurPrompt: (prompt: string) => boolean): PartialReading | undefined {
  const { conversation_id, current_node, mapping = {} } = jsonOf(body) as StoredConversation;
  const nodes = branchTo(current_node, Object.entries(mapping), ([id, { parent }]) => [id, parent]);
  const branch = nodes.flatMap(([, { message }]) => message ?? []);
  const isUsers = ({ author }: Message): boolean => author?.role === 'user';
  const ours = branch.findIndex((one) => isUsers(one) && isOurPrompt(one.content?.parts?.map(asText).join('') ?? ''));
  if (ours < 0) return undefined;
  const later = branch.slice(ours + 1);
  const turn = later.slice(0, later.some(isUsers) ? later.findIndex(isUsers) : undefined);
  if (turn.some(({ status }) => status === 'in_progress')) return undefined;
  return { ...readTurn(turn), conversationId: asText(conversation_id) };
}

export const parseStored = (isOurPrompt: (prompt: string) => boolean): Parser =>
  storedReplies(
    (source) => source.method === 'GET' && /^\/backend-api\/conversation\/[\da-f-]{36}$/.test(pathOf(source)),
    (body) => storedAnswer(body, isOurPrompt),
  );
