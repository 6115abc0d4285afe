import { z } from 'zod';
import { jsonValues } from '../wire/framings.ts';
import type { Failure } from '../wire/grpc.ts';
import { sentMessage } from '../wire/reader.ts';
import type { Parser, PartialReading, SentMessage, Sink, Source } from '../wire/types.ts';
import { jsonOf, pathOf } from '../wire/values.ts';
import { Cards, errorSchema, failureFrom, imageAddress } from './answer.ts';

// grok.com's older transport: JSON lines in the reply to the send.

export const SEND_PATH = /^\/rest\/app-chat\/conversations\/(?:new|([^/]+)\/responses)$/;
const RECONNECT_PATH = /^\/rest\/app-chat\/conversations\/reconnect-response-v2\/([^/]+)$/;
const STORED_PATH = /^\/rest\/app-chat\/conversations\/([^/]+)\/(?:response-node|load-responses)$/;

const node = z.object({ responseId: z.string().optional(), parentResponseId: z.string().nullish() });
const messageSchema = node.extend({
  message: z.string(),
  sender: z.string().nullish(),
  model: z.string().nullish(),
  partial: z.boolean().nullish(),
  streamErrors: z.array(errorSchema).nullish(),
  cardAttachmentsJson: z.array(z.string()).nullish(),
  generatedImageUrls: z.array(z.string()).nullish(),
});
const updateSchema = z.object({
  responseId: z.string().optional(),
  token: z.string().optional(),
  isThinking: z.boolean().optional(),
  messageTag: z.string().nullish(),
  modelResponse: messageSchema.optional(),
  error: errorSchema.nullish(),
});
const lineSchema = z.object({
  error: errorSchema.nullish(),
  // A follow-up has its updates directly under `result`.
  result: updateSchema
    .extend({ conversation: z.object({ conversationId: z.string() }).optional(), response: updateSchema.optional() })
    .optional(),
});
const storedSchema = z.object({
  responseNodes: z.array(node).optional(),
  inflightResponses: z.array(z.unknown()).optional(),
  responses: z.array(messageSchema).optional(),
});

type Message = z.infer<typeof messageSchema>;

export function readRestSend(path: string, body: Buffer): SentMessage | null {
  const found = SEND_PATH.exec(path);
  if (!found) return null;
  const { message, modeId } = z.object({ message: z.string(), modeId: z.string().nullish() }).parse(jsonOf(body));
  return sentMessage({
    text: message,
    conversationId: found[1] ?? null,
    served: { model: modeId ?? null, effort: null },
  });
}

const isEmpty = ({ message, generatedImageUrls, streamErrors }: Message): boolean =>
  !message && !generatedImageUrls?.length && !streamErrors?.length;

function readMessage(message: Message): PartialReading {
  const cards = new Cards();
  for (const card of message.cardAttachmentsJson ?? []) cards.add(card);
  const [error] = message.streamErrors ?? [];
  return {
    ...cards.resolve(message.message),
    images: [...new Set([...cards.images, ...(message.generatedImageUrls ?? []).map(imageAddress)])],
    model: message.model || null,
    answerId: message.responseId,
    ...(error ? failureFrom(error) : { status: message.partial ? 'cut_off' : 'finished' }),
  };
}

export class RestParser implements Parser {
  /** The answer so far. The last message has it whole. */
  private tokens = '';
  private hasBegun = false;
  private conversationId: string | undefined;
  private responseId: string | undefined;
  private last: Message | undefined;
  private failure: Failure | undefined;

  open(source: Source): Sink | null {
    const resumedId = source.via === 'http' ? RECONNECT_PATH.exec(pathOf(source))?.[1] : undefined;
    // Before the answer's id is known, a reconnection after our send can only be for it.
    const isResumed = this.hasBegun && !!resumedId && resumedId === (this.responseId ?? resumedId);
    if (!source.isSend && !isResumed) return null;
    this.tokens = '';
    return jsonValues((line) => this.take(lineSchema.parse(line)));
  }

  read(): PartialReading {
    const { tokens, hasBegun, conversationId, last, failure } = this;
    if (last) return { ...readMessage(last), conversationId };
    return { status: hasBegun ? 'streaming' : 'waiting', ...new Cards().resolve(tokens), conversationId, ...failure };
  }

  private take({ error, result }: z.infer<typeof lineSchema>): void {
    const update = result?.response ?? result;
    const reported = error ?? update?.error;
    if (!reported && !update) throw new Error('Unknown line');
    // An error that follows the whole answer is not the answer's.
    if (reported && !this.last) this.failure = failureFrom(reported);
    if (!update || this.failure) return;
    const { token, isThinking, messageTag, modelResponse, responseId } = update;
    this.hasBegun = true;
    this.conversationId ??= result?.conversation?.conversationId;
    if (token !== undefined) this.responseId ??= responseId;
    if (token && !isThinking && (messageTag ?? 'final') === 'final') this.tokens += token;
    // A reconnection starts with an empty one.
    if (modelResponse && !isEmpty(modelResponse)) this.last = modelResponse;
  }
}

/** The conversation that a page loads: first its tree, then its messages, in one request or several. */
export class RestHistory {
  private readonly messages = new Map<string | undefined, Message>();
  private readonly parents = new Map<string | undefined, string | null | undefined>();
  private conversationId: string | undefined;
  /** Unknown until the tree has come. */
  private isAnswering: boolean | undefined;

  constructor(private readonly isOurPrompt: (prompt: string) => boolean) {}

  open(path: string): Sink | null {
    const conversationId = STORED_PATH.exec(path)?.[1];
    if (!conversationId) return null;
    return jsonValues((reply) => {
      const { responseNodes = [], inflightResponses, responses = [] } = storedSchema.parse(reply);
      for (const { responseId, parentResponseId } of [...responseNodes, ...responses])
        if (parentResponseId) this.parents.set(responseId, parentResponseId);
      for (const message of responses) this.messages.set(message.responseId, message);
      if (responses.some((message) => this.isOurs(message))) this.conversationId = conversationId;
      if (inflightResponses) this.isAnswering = inflightResponses.length > 0;
    });
  }

  read(): PartialReading | undefined {
    const { conversationId, isAnswering, parents } = this;
    const messages = [...this.messages.values()];
    const ours = messages.find((message) => this.isOurs(message));
    if (!ours?.responseId) return undefined;
    const answer =
      parents.size > 0
        ? messages.find(({ responseId }) => parents.get(responseId) === ours.responseId)
        : messages[messages.indexOf(ours) + 1];
    if (!answer || isEmpty(answer)) return undefined;
    const progress = { ...readMessage(answer), conversationId };
    if (isAnswering) return { ...progress, status: 'streaming' };
    // Without the tree, only the sentinel shows that this is our answer, and whole.
    const isProven = isAnswering === false && parents.size > 0;
    return isProven ? progress : { ...progress, status: 'closed' };
  }

  private isOurs({ sender, message }: Message): boolean {
    return sender?.toLowerCase() !== 'assistant' && this.isOurPrompt(message);
  }
}
