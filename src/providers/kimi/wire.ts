import { z } from 'zod';
import type { Site } from '../site.ts';
import { connectFrames, jsonValues } from '../wire/framings.ts';
import { failedCall } from '../wire/grpc.ts';
import { sentMessage } from '../wire/reader.ts';
import type { Outgoing, Parser, PartialReading, SentMessage, Sink, Source } from '../wire/types.ts';
import { jsonOf, pathOf } from '../wire/values.ts';
import { Answer, blockSchema, messageSchema, promptIn } from './message.ts';

const SEND_PATH = /kimi\.gateway\.chat\.v1\.ChatService\/Chat$/;
const STORED_PATH = /kimi\.gateway\.chat\.v1\.ChatService\/ListMessages$/;
/** A block of a kind that is not listed, or another field of a text, may be answer text under a new name. */
const UNKNOWN_BLOCK = /^block\.(?!text(\.content)?(,|$)|(think|search|tool|stage|multiStage|exception)\b)/;

const options = z.object({ model: z.string().optional() }).optional();
const sendSchema = z.object({
  // Protobuf's JSON allows both spellings.
  chatId: z.string().optional(),
  chat_id: z.string().optional(),
  options,
  message: messageSchema,
});
const eventSchema = z.object({
  op: z.enum(['set', 'append']).optional(),
  mask: z.string().optional(),
  eventOffset: z.coerce.number().optional(),
  chat: z.object({ id: z.string().optional(), lastRequest: z.object({ options }).optional() }).optional(),
  message: messageSchema.optional(),
  block: blockSchema.optional(),
  done: z.unknown().optional(),
});
const lastFrameSchema = z.object({
  error: z.object({ code: z.string().optional(), message: z.string().optional() }).optional(),
});

/** The request is a Connect frame too. */
function readSend(outgoing: Outgoing): SentMessage | null {
  if (outgoing.via !== 'http' || !SEND_PATH.test(pathOf(outgoing))) return null;
  const frames: Buffer[] = [];
  connectFrames((frame) => frames.push(frame)).write(outgoing.body);
  const sent = sendSchema.parse(jsonOf(frames[0]!));
  const text = promptIn(sent.message);
  const served = { model: sent.options?.model ?? null, effort: null };
  return text ? sentMessage({ text, conversationId: sent.chatId || sent.chat_id || null, served }) : null;
}

class ChatParser implements Parser {
  private readonly answer = new Answer();
  private conversationId: string | undefined;
  private model: string | undefined;
  private lastOffset = -1;
  private isDone = false;

  open({ isSend }: Source): Sink | null {
    if (!isSend) return null;
    return connectFrames((frame, isLast) =>
      isLast ? this.finish(lastFrameSchema.parse(jsonOf(frame))) : this.take(eventSchema.parse(jsonOf(frame))),
    );
  }

  read(): PartialReading {
    const { answer, conversationId, model, isDone } = this;
    if (!answer.id && !answer.failure) return { status: conversationId ? 'streaming' : 'waiting', conversationId };
    const progress = { ...answer.read(), conversationId, model };
    // Sources, or an error, may still follow the closing status.
    return progress.status === 'finished' && !isDone ? { ...progress, status: 'streaming' } : progress;
  }

  private take({ op, mask = '', eventOffset, chat, message, block, done }: z.infer<typeof eventSchema>): void {
    if (UNKNOWN_BLOCK.test(mask)) throw new Error('Unknown block');
    if (mask.startsWith('block.text') && !block?.text) throw new Error('An edit of the text has none');
    this.conversationId ??= chat?.id;
    this.model = chat?.lastRequest?.options?.model ?? this.model;
    this.isDone ||= !!done;
    // The closing event has no role, and the user's message is completed too.
    const { id } = this.answer;
    if (message && (id ? (message.id ?? id) === id : message.role === 'assistant')) this.answer.update(message);
    if (!block) return;
    if (!op) throw new Error('An edit has no operation');
    if (block.text && eventOffset !== undefined) {
      if (eventOffset <= this.lastOffset) throw new Error('An edit is repeated or out of order');
      this.lastOffset = eventOffset;
    }
    this.answer.edit(block, op);
  }

  private finish({ error }: z.infer<typeof lastFrameSchema>): void {
    if (error && !this.isDone) this.answer.failure ??= failedCall(error.code ?? 'unknown', error.message);
    this.isDone = true;
  }
}

function parseStored(isOurPrompt: (prompt: string) => boolean): Parser {
  let found: PartialReading = { status: 'waiting' };
  const take = (reply: unknown): void => {
    const { messages = [] } = z.object({ messages: z.array(messageSchema).optional() }).parse(reply);
    const ours = messages.find((message) => message.role === 'user' && isOurPrompt(promptIn(message)));
    const stored = ours?.id && messages.find(({ role, parentId }) => role === 'assistant' && parentId === ours.id);
    if (!stored) return;
    const answer = new Answer();
    answer.update(stored);
    found = answer.read();
  };
  return {
    open: (source) => (source.via === 'http' && STORED_PATH.test(pathOf(source)) ? jsonValues(take) : null),
    read: () => found,
  };
}

export const wire: Site['wire'] = {
  sendPath: SEND_PATH.source,
  readSend,
  parseReply: () => new ChatParser(),
  parseStored,
};
