import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { parseJson } from '../../base/json-lines.ts';
import { serverSentEvents } from '../wire/framings.ts';
import type { Parser, PartialReading, ReplyStatus, Sink, Source } from '../wire/types.ts';
import { isTree } from '../wire/values.ts';
import { DeltaDecoder, type Delta } from './delta.ts';
import { readTurn, type Message } from './messages.ts';

type Document = { message?: Message; conversation_id?: string; error?: unknown } | undefined;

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

  read(): PartialReading {
    const documents = this.decoder.documents as Document[];
    const turn = readTurn(documents.map((document): unknown => document?.message).filter(isTree));
    return {
      ...turn,
      status: this.unfinishedStatus ?? turn.status,
      error: this.error,
      conversationId: documents.find((document) => typeof document?.conversation_id === 'string')?.conversation_id,
    };
  }

  private get unfinishedStatus(): ReplyStatus | undefined {
    if (!this.hasBegun) return 'waiting';
    if (this.error !== null) return 'failed';
    if (this.complete) return undefined;
    return this.topic === undefined ? 'streaming' : 'handed_off';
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
