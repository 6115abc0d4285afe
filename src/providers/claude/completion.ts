import { z } from 'zod';
import { parseJson } from '../../base/json-lines.ts';
import { serverSentEvents } from '../wire/framings.ts';
import { sentMessage } from '../wire/reader.ts';
import { branchTo, storedReplies } from '../wire/stored.ts';
import type { Citation, Parser, PartialReading, ReplyStatus, SentMessage, Sink, Source } from '../wire/types.ts';
import { jsonOf, pathOf, type Tree } from '../wire/values.ts';
import { joinBlocks, type TextBlock } from './answer.ts';

// Claude's older transport: a JSON request, server-sent events in reply, and the stored conversation as JSON.

const CONVERSATION = String.raw`^/api/organizations/[^/]+/chat_conversations/([^/]+)`;
const SEND_PATH = new RegExp(`${CONVERSATION}/completion$`);
const STORED_PATH = new RegExp(`${CONVERSATION}$`);

const READ_EVENTS = /^(message_(start|delta|stop)|content_block_(start|delta)|error)$/;

const endings = new Map<string, ReplyStatus>([
  ['end_turn', 'finished'],
  ['stop_sequence', 'finished'],
  ['max_tokens', 'cut_off'],
  ['tool_use_limit', 'cut_off'],
  ['user_canceled', 'stopped'],
  ['refusal', 'refused'],
  ['model_context_window_exceeded', 'conversation_full'],
  ['error', 'failed'],
]);

const text = z.string().nullish();
const sendSchema = z.object({
  prompt: z.string(),
  model: text,
  turn_message_uuids: z.object({ human_message_uuid: text, assistant_message_uuid: text }).nullish(),
  attachments: z.array(z.object({ file_name: text, file_size: z.number().nullish() })).nullish(),
  files: z.array(z.unknown()).nullish(),
});
const citationSchema = z.object({ uuid: text, url: text, title: text, end_index: z.number().nullish() });
const blockSchema = z.object({ type: z.string(), text, citations: z.array(citationSchema).nullish() });
const errorSchema = z.object({ type: text, message: text });
const eventSchema = z.object({
  type: text,
  index: z.number().optional(),
  message: z.object({ uuid: text, model: text }).optional(),
  content_block: blockSchema.optional(),
  delta: z
    .object({ type: text, text, stop_reason: text, citation: citationSchema.optional(), citation_uuid: text })
    .optional(),
  error: errorSchema.optional(),
});
const limitSchema = z.object({ type: text, resetsAt: z.number().nullish() });
const storedSchema = z.object({
  uuid: text,
  current_leaf_message_uuid: z.string(),
  chat_messages: z.array(
    z.object({
      uuid: z.string(),
      parent_message_uuid: text,
      sender: z.string(),
      stop_reason: text,
      content: z.array(blockSchema),
    }),
  ),
});

type Block = TextBlock & { type: string };

export function readCompletionSend(url: string, body: Buffer): SentMessage | null {
  const conversationId = SEND_PATH.exec(pathOf({ url }))?.[1];
  if (!conversationId) return null;
  const { prompt, model, turn_message_uuids: ids, attachments, files } = sendSchema.parse(jsonOf(body));
  const named = attachments?.map(({ file_name, file_size }) => ({ name: file_name ?? '', bytes: file_size ?? null }));
  return sentMessage({
    text: prompt,
    messageId: ids?.human_message_uuid ?? null,
    answerId: ids?.assistant_message_uuid ?? null,
    conversationId,
    served: { model: model ?? null, effort: null },
    // Uploaded files are listed by their ids alone.
    files: named?.every(({ name }) => name) && !files?.length ? named : null,
  });
}

/** An error, as it comes in an event or in a rejection. A limit's message is JSON that holds its reset time. */
function failureIn({ type, message }: z.infer<typeof errorSchema>): PartialReading {
  if (type !== 'rate_limit_error') return { status: 'failed', error: message ?? type };
  const limit = limitSchema.safeParse(parseJson(message ?? '')).data;
  return { status: 'limited', error: limit ? null : message, resetsAt: limit?.resetsAt ? limit.resetsAt * 1000 : null };
}

/** When the limit that a rejection names lifts. */
export function resetTimeIn(body: string): number | undefined {
  const rejection = z.object({ error: errorSchema }).safeParse(parseJson(body)).data;
  return (rejection && failureIn(rejection.error).resetsAt) ?? undefined;
}

function blockFrom({ type, text: content, citations }: z.infer<typeof blockSchema>): Block {
  if (content && !['text', 'thinking', 'tool_use', 'tool_result'].includes(type)) throw new Error('Unknown block');
  const cited = (citations ?? []).flatMap(({ url, title, end_index }) =>
    url ? { url, title: title ?? null, at: end_index ?? null } : [],
  );
  return { type, text: content ?? '', citations: cited };
}

/** Thinking or a tool between two text blocks ends a paragraph. */
const answerIn = (blocks: Block[]): ReturnType<typeof joinBlocks> =>
  joinBlocks(
    blocks.flatMap((block, index) =>
      block.type === 'text' ? { ...block, isContinuation: blocks[index - 1]?.type === 'text' } : [],
    ),
  );

/** Reads the reply to a `/completion` request. */
export class CompletionParser implements Parser {
  private readonly blocks: Block[] = [];
  /** The citations whose end has yet to come, by their ids. */
  private readonly openCitations = new Map<unknown, Citation>();
  private message: z.infer<typeof eventSchema>['message'];
  private failure: PartialReading | undefined;
  private stopReason = '';
  private status: ReplyStatus = 'waiting';

  open({ via, isSend }: Source): Sink | null {
    if (via !== 'http' || !isSend) return null;
    return serverSentEvents(({ event, data }) => {
      const given: Tree = { type: event, ...JSON.parse(data) };
      // Any other event is a notice, whose fields may have the same names as these and other types.
      if (READ_EVENTS.test(String(given.type)) || given.delta || given.content_block)
        this.take(eventSchema.parse(given));
    });
  }

  read(): PartialReading {
    const { status, message, blocks, failure } = this;
    return { status, ...answerIn(blocks), model: message?.model, answerId: message?.uuid, ...failure };
  }

  private take(event: z.infer<typeof eventSchema>): void {
    const { type, index = -1, delta, error } = event;
    if (type === 'message_start') [this.message, this.status] = [event.message, 'streaming'];
    else if (type === 'content_block_start' && index === this.blocks.length)
      this.blocks.push(blockFrom(event.content_block!));
    else if (type === 'content_block_delta') this.extend(this.blocks[index], delta!);
    else if (type === 'message_delta') this.stopReason = delta?.stop_reason ?? this.stopReason;
    else if (type === 'message_stop') this.status = endings.get(this.stopReason) ?? 'unrecognised';
    else if (error) this.failure = failureIn(error);
    else if (delta || event.content_block) throw new Error('Content out of place');
  }

  private extend(block: Block | undefined, delta: NonNullable<z.infer<typeof eventSchema>['delta']>): void {
    const { type, text: more, citation, citation_uuid: endedId } = delta;
    if (!block) throw new Error('A delta for no block');
    if (type === 'text_delta' && block.type === 'text' && typeof more === 'string') block.text += more;
    else if (type === 'citation_start_delta') {
      if (!citation?.url) return;
      block.citations.push({ url: citation.url, title: citation.title ?? null, at: null });
      this.openCitations.set(citation.uuid, block.citations.at(-1)!);
    } else if (type === 'citation_end_delta') {
      const ended = this.openCitations.get(endedId);
      if (ended) ended.at = block.text.length;
    } else if (block.type === 'text' || type === 'text_delta') throw new Error('Unknown delta');
  }
}

function storedAnswer(body: Buffer, isOurPrompt: (prompt: string) => boolean): PartialReading | undefined {
  // The same path also gives a conversation without its messages.
  const stored = storedSchema.safeParse(jsonOf(body)).data;
  if (!stored) return undefined;
  const { current_leaf_message_uuid: leafId, chat_messages: messages } = stored;
  const branch = branchTo(leafId, messages, ({ uuid, parent_message_uuid }) => [uuid, parent_message_uuid]);
  const ours = branch.findIndex(
    ({ sender, content }) => sender !== 'assistant' && isOurPrompt(content.map((block) => block.text).join('')),
  );
  const answer = ours < 0 ? undefined : branch[ours + 1];
  if (answer?.sender !== 'assistant') return undefined;
  return {
    status: answer.stop_reason ? (endings.get(answer.stop_reason) ?? 'unrecognised') : 'streaming',
    ...answerIn(answer.content.map(blockFrom)),
    conversationId: stored.uuid,
    answerId: answer.uuid,
  };
}

export const parseStoredTree = (isOurPrompt: (prompt: string) => boolean): Parser =>
  storedReplies(
    (source) => source.method === 'GET' && STORED_PATH.test(pathOf(source)),
    (body) => storedAnswer(body, isOurPrompt),
  );
