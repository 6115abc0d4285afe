import { ArrayMessage, nested, type Message } from '../wire/array-message.ts';
import { jsonValues } from '../wire/framings.ts';
import { failedCall } from '../wire/grpc.ts';
import { ProtoMessage } from '../wire/protobuf.ts';
import { sentMessage } from '../wire/reader.ts';
import type { Parser, PartialReading, SentMessage, Sink, Source } from '../wire/types.ts';
import { asText, isTree, pathOf } from '../wire/values.ts';
import { conversationIdIn, GeminiTurn } from './reply-message.ts';

// Gemini's newer transport, a WebChannel: the page sends by form POSTs, and receives on a GET that it renews.

export const CHANNEL_PATH = '/v1/processSession';
const FORM_KEY = /^req\d+___data__$/;
/** In either alphabet. */
const BASE64 = /^[\w+/-]*={0,2}$/;
const CHANNEL_MESSAGE = { setUp: 1, content: 2, end: 4 };

/** A channel's message is JSON, or protobuf in base64. */
function decoded(value: unknown): Message {
  if (typeof value !== 'string') return new ArrayMessage(value);
  if (!BASE64.test(value)) throw new Error('Not base64');
  return new ProtoMessage(Buffer.from(value, 'base64'));
}

/** The set-up has no prompt, and is no send. It names the conversation, but often goes out earlier, during typing. */
export function readChannelSend(form: URLSearchParams): SentMessage | null {
  const messages = [...form]
    .filter(([key]) => FORM_KEY.test(key))
    .map(([, value]) => decoded(value.startsWith('[') ? JSON.parse(value) : value));
  const text = messages.map((message) => nested(message, CHANNEL_MESSAGE.content, 9).text(1)).find(Boolean);
  const setUp = messages.find((message) => message.has(CHANNEL_MESSAGE.setUp));
  const conversationId = setUp ? conversationIdIn(nested(setUp, CHANNEL_MESSAGE.setUp, 8, 5, 1, 72)) : null;
  return text ? sentMessage({ text, conversationId }) : null;
}

/** An error is `[code, message]` or `{ error: { code, message } }`, inside two arrays. */
function failureIn(status: unknown): PartialReading {
  const [first, second]: unknown[] = [status].flat(3);
  const error = isTree(first) && isTree(first.error) ? first.error : first;
  return isTree(error) ? failedCall(error.code, asText(error.message)) : failedCall(error, asText(second));
}

/** One receiving GET. A page may have several channels open, so it notes whose answer it has carried. */
interface Request {
  turn?: GeminiTurn;
}

export class ChannelParser implements Parser {
  private turn = new GeminiTurn();
  private readonly candidateIds = new Set<string>();

  open(source: Source): Sink | null {
    if (source.via !== 'http' || source.method !== 'GET' || pathOf(source) !== CHANNEL_PATH) return null;
    const request: Request = {};
    return jsonValues((frame) => this.takeFrame(frame, request), { between: /[\s\d]/ });
  }

  beginTurn(): void {
    this.turn = new GeminiTurn(new Set(this.candidateIds));
  }

  read(): PartialReading {
    return this.turn.read();
  }

  private takeFrame(frame: unknown, request: Request): void {
    for (const [, payload] of frame as unknown[][]) {
      if (Array.isArray(payload)) for (const value of payload) this.take(value, request);
      else if (isTree(payload) && isTree(payload['__sm__'])) this.turn.fail(failureIn(payload['__sm__'].status));
      else throw new Error('Unknown payload');
    }
  }

  private take(value: unknown, request: Request): void {
    if (value === 'noop') return;
    const message = value === 'close' ? undefined : decoded(value);
    for (const id of message ? this.turn.take(nested(message, CHANNEL_MESSAGE.content, 7, 1, 4, 4)) : []) {
      this.candidateIds.add(id);
      if (this.turn.hasCandidate) request.turn = this.turn;
    }
    // What it means for a stream to end before its answer has is not known, so the page must say.
    if (!message || message.has(CHANNEL_MESSAGE.end)) request.turn?.fail({ status: 'unrecognised' });
  }
}
