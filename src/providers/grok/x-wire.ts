import { z } from 'zod';
import type { Site } from '../site.ts';
import { jsonValues } from '../wire/framings.ts';
import type { Failure } from '../wire/grpc.ts';
import { sentMessage } from '../wire/reader.ts';
import type { Outgoing, Parser, PartialReading, SentMessage } from '../wire/types.ts';
import { jsonOf, pathOf } from '../wire/values.ts';
import { Cards, errorSchema, failureFrom } from './answer.ts';
import { readSocketSend, SocketParser } from './socket.ts';

// Grok on x.com: JSON lines in the reply to the send. No line marks the end, so the sentinel must.
// Since 2026-11 the page has also been seen to use grok.com's socket.

const SEND_PATH = /\/2\/grok\/add_response\.json$/;
const STORED_PATH = /\/graphql\/[^/]+\/GrokConversationItemsByRestId$/;
const USER = 1;

const sendSchema = z.object({
  conversationId: z.string().nullish(),
  grokModelOptionId: z.string().nullish(),
  isCancel: z.boolean().nullish(),
  responses: z.array(z.object({ message: z.string(), sender: z.number() })),
});
const resultSchema = z.object({
  message: z.string().nullish(),
  messageTag: z.string().nullish(),
  isThinking: z.boolean().nullish(),
  responseType: z.string().nullish(),
  cardAttachment: z.unknown().optional(),
});
const lineSchema = z.object({
  conversationId: z.string().optional(),
  agentChatItemId: z.string().optional(),
  errors: z.array(errorSchema).optional(),
  result: resultSchema.optional(),
});
const itemSchema = z.object({
  chat_item_id: z.string().optional(),
  created_at_ms: z.coerce.number().optional(),
  sender_type: z.string(),
  message: z.string().nullish(),
  is_partial: z.boolean().nullish(),
  card_attachments: z.array(z.unknown()).nullish(),
});
const storedSchema = z.object({
  data: z.object({ grok_conversation_items_by_rest_id: z.object({ items: z.array(itemSchema) }) }),
});
const THINKING_TAGS = ['header', 'tool_usage_card'];

/** The request has the whole history, with our message last. Stop uses the same path. */
function readSend(outgoing: Outgoing): SentMessage | null {
  if (outgoing.via === 'socket') return readSocketSend(outgoing.body);
  if (!SEND_PATH.test(pathOf(outgoing))) return null;
  const { conversationId, grokModelOptionId, isCancel, responses } = sendSchema.parse(jsonOf(outgoing.body));
  const last = responses.at(-1);
  if (isCancel || last?.sender !== USER) return null;
  const served = { model: grokModelOptionId ?? null, effort: null };
  return sentMessage({ text: last.message, conversationId: conversationId || null, served });
}

function parseLines(): Parser {
  const cards = new Cards();
  let [text, status]: [string, PartialReading['status']] = ['', 'waiting'];
  let [conversationId, answerId]: (string | undefined)[] = [];
  let failure: Failure | undefined;

  function takeResult({
    message,
    messageTag,
    isThinking,
    responseType,
    cardAttachment,
  }: z.infer<typeof resultSchema>): void {
    if (cardAttachment) cards.add(cardAttachment);
    if (responseType === 'limiter') failure = { status: 'limited', error: message || 'The limit has been reached' };
    else if (!message || isThinking || THINKING_TAGS.includes(messageTag ?? '')) return;
    else if (messageTag === 'final') text += message;
    else throw new Error('Text that is neither thinking nor the answer');
  }

  function take(given: unknown): void {
    const line = lineSchema.parse(given);
    status = 'streaming';
    conversationId ??= line.conversationId;
    answerId ??= line.agentChatItemId;
    if (line.errors?.[0]) failure ??= failureFrom(line.errors[0]);
    if (line.result) takeResult(line.result);
  }

  return {
    open: ({ isSend }) =>
      isSend ? { ...jsonValues(take), end: () => void (status = text ? 'closed' : 'unrecognised') } : null,
    read: () => ({ status, ...cards.resolve(text), images: cards.images, conversationId, answerId, ...failure }),
  };
}

/** How the socket's conversation id relates to the one in x.com's address is not known, so the page must give that. */
function parseSocket(): Parser {
  const parser = new SocketParser();
  return {
    open: (source) => parser.open(source),
    beginTurn: () => parser.beginTurn(),
    read: () => ({ ...parser.read(), conversationId: null }),
  };
}

function parseStored(isOurPrompt: (prompt: string) => boolean): Parser {
  let found: PartialReading = { status: 'waiting' };

  function take(reply: unknown): void {
    const { items } = storedSchema.parse(reply).data.grok_conversation_items_by_rest_id;
    // Samples differ in their order, so here too only the sentinel proves an answer. Without times, the newest is first.
    const inOrder = items.toReversed().toSorted((one, other) => (one.created_at_ms ?? 0) - (other.created_at_ms ?? 0));
    const ours = inOrder.findIndex((item) => item.sender_type === 'User' && isOurPrompt(item.message ?? ''));
    const answer = ours < 0 ? undefined : inOrder[ours + 1];
    if (answer?.sender_type !== 'Agent') return;
    const cards = new Cards();
    for (const card of answer.card_attachments ?? []) cards.add(card);
    const status = answer.is_partial ? 'streaming' : 'closed';
    found = { status, ...cards.resolve(answer.message ?? ''), images: cards.images, answerId: answer.chat_item_id };
  }

  return {
    open: (source) => (source.via === 'http' && STORED_PATH.test(pathOf(source)) ? jsonValues(take) : null),
    read: () => found,
  };
}

export const wireOnX: Site['wire'] = {
  sendPath: SEND_PATH.source,
  readSend,
  parseReply: (_send, { via }) => (via === 'socket' ? parseSocket() : parseLines()),
  parseStored,
};
