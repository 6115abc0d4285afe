import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { parseJson } from '../../base/json-lines.ts';
import { serverSentEvents } from '../wire/framings.ts';
import type { Parser, ReplyStatus, Sink, Source } from '../wire/types.ts';
import { asText, isTree } from '../wire/values.ts';
import { withCitations } from './citations.ts';
import { DeltaDecoder, type Delta } from './delta.ts';

interface Message {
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

type Document = { message?: Message; conversation_id?: string; error?: unknown } | undefined;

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

/** The socket is the account's, and one message may carry the items of several turns. */
function* objectsOn(topic: string, value: unknown): Generator<Record<string, unknown>> {
  if (!isTree(value) || (value.topic_id ?? topic) !== topic) return;
  yield value;
  for (const child of Object.values(value)) yield* objectsOn(topic, child);
}

/** Follows the reply to a send, over HTTP and, after a hand-off, over the page's socket. */
export class ChatGptStream implements Parser {
  private readonly decoder = new DeltaDecoder();
  private readonly socket = createParser({ onEvent: (event) => this.receive(event, 'socket') });
  private readonly seenItems = new Set<unknown>();
  /** Frames may overtake the hand-off that names their topic. */
  private earlyFrames: string[] = [];
  private hasBegun = false;
  private topic: string | undefined;
  private complete = false;
  private error: string | null = null;

  open({ via, isSend }: Source): Sink | null {
    if (via === 'socket') return { write: (frame) => this.takeFrame(frame.toString()) };
    return isSend ? serverSentEvents((event) => this.receive(event, 'http')) : null;
  }

  read(): ReturnType<Parser['read']> {
    const documents = this.decoder.documents as Document[];
    const { messages } = this;
    const answer = messages.findLast(isForTheUser);
    const parts = answer?.content?.parts;
    const text = Array.isArray(parts) && parts.every((part) => typeof part === 'string') ? parts.join('') : '';
    return {
      status: this.statusOf(answer, text),
      text,
      linkedText: withCitations(text, answer?.metadata?.content_references),
      images: imagesIn(messages),
      error: this.error,
      conversationId: documents.find((document) => typeof document?.conversation_id === 'string')?.conversation_id,
      model: asText(answer?.metadata?.model_slug),
      answerId: asText(answer?.id),
      messageIds: messages.flatMap(({ id }) => asText(id) ?? []),
    };
  }

  private get messages(): Message[] {
    return (this.decoder.documents as Document[]).map((document): unknown => document?.message).filter(isTree);
  }

  private statusOf(answer: Message | undefined, text: string): ReplyStatus {
    if (!this.hasBegun) return 'waiting';
    if (this.error !== null) return 'failed';
    if (!this.complete) return this.topic === undefined ? 'streaming' : 'handed_off';
    const ending = answer?.metadata?.finish_details?.type ?? 'stop';
    if (ending === 'max_tokens') return 'cut_off';
    if (ending === 'interrupted') return 'stopped';
    const endedNormally = ending === 'stop' && answer?.status === 'finished_successfully' && answer.end_turn === true;
    return endedNormally && !text.includes(POINTER) ? 'finished' : 'no_text';
  }

  private receive({ event, data }: EventSourceMessage, via: Source['via']): void {
    const payload = parseJson(data) as Record<string, unknown> | null | undefined;
    // An edit under another name is still an edit: to skip it would leave a hole in the answer.
    const isEdit = event === 'delta' || (payload?.v !== undefined && payload.type === undefined);
    if (event === 'delta_encoding' && data !== '"v1"') throw new Error('Unknown encoding');
    if (event === 'delta_encoding') this.hasBegun = true;
    else if (data === '[DONE]') this.complete ||= via === 'socket' || this.topic === undefined;
    // With its start missing or out of place, a stream's edits could leave a hole in the answer.
    else if (isEdit && !this.hasBegun) throw new Error('An edit before the start');
    else if (isEdit) this.decoder.apply(payload as Delta);
    else if (payload?.type === 'message_stream_complete') this.complete = true;
    else if (payload?.type === 'stream_handoff') this.handOff(data);
    const error = isEdit ? (payload?.v as Document)?.error : payload?.error;
    if (error) this.error = typeof error === 'string' ? error : JSON.stringify(error);
  }

  private takeFrame(text: string): void {
    const { topic } = this;
    if (topic === undefined) return void this.earlyFrames.push(text);
    for (const message of [parseJson(text)].flat()) {
      if (!JSON.stringify(message ?? '').includes(JSON.stringify(topic))) continue;
      for (const { encoded_item: item, stream_item_id: id } of objectsOn(topic, message)) {
        if (typeof item !== 'string' || this.seenItems.has(id)) continue;
        if (id !== undefined) this.seenItems.add(id);
        this.socket.feed(`${item}\n\n`);
      }
    }
  }

  private handOff(data: string): void {
    this.topic = /"(conversation-turn-[^"]+)"/.exec(data)?.[1];
    if (this.topic === undefined) throw new Error('A hand-off with no topic');
    for (const frame of this.earlyFrames.splice(0)) this.takeFrame(frame);
  }
}
