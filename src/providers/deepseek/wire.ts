import { z } from 'zod';
import { serverSentEvents, wholeBody } from '../wire/framings.ts';
import { sentMessage } from '../wire/reader.ts';
import { branchTo, storedReplies } from '../wire/stored.ts';
import type { Parser, PartialReading, ReplyStatus, Sink, Source, Wire } from '../wire/types.ts';
import { jsonOf, pathOf } from '../wire/values.ts';
import { editor } from './edits.ts';
import {
  contentOf,
  messageSchema,
  readMessage,
  referenceKey,
  referenceNumbersIn,
  type StreamedReferences,
} from './message.ts';

const CHAT = '/api/v0/chat';
/** Requests whose reply goes on with a message that has begun. */
const CONTINUING_PATHS = [`${CHAT}/resume_stream`, `${CHAT}/continue`];

/** By a hint's `finish_reason`. */
const failures = new Map<unknown, ReplyStatus>([
  ['rate_limit_reached', 'limited'],
  ['context_length_exceeded', 'conversation_full'],
  ['input_exceeds_limit', 'prompt_too_long'],
  ['manual_abort', 'stopped'],
]);

const text = z.string().nullish();
const sendSchema = z.object({ chat_session_id: z.string(), prompt: z.string(), model_type: text });
const readySchema = z.object({ response_message_id: z.number(), model_type: text });
const hintSchema = z.object({ type: text, content: text, finish_reason: text, clear_response: z.boolean().nullish() });
const refusalSchema = z.object({
  code: z.number().nullish(),
  msg: text,
  data: z.object({ biz_code: z.number().nullish(), biz_msg: text }).nullish(),
});
const historySchema = z.object({
  data: z.object({
    biz_data: z.object({
      chat_session: z.object({ id: text, model_type: text, current_message_id: z.number().nullish() }),
      chat_messages: z.array(messageSchema),
    }),
  }),
});

/** One stream's document, before it has been checked. */
type Draft = { document?: { response?: { fragments?: Fragment[] } } };
type Fragment = { id?: unknown; type?: unknown; content?: unknown; references?: { id?: unknown }[] };

/** The thinking and the answer so far. */
const writtenIn = ({ document }: Draft): string =>
  (document?.response?.fragments ?? [])
    .map(({ type, content }) => (type === 'THINK' || type === 'RESPONSE' ? content : ''))
    .join('');

/** Reads the reply to a send: events that edit one document, or else a refusal in plain JSON. */
class ReplyParser implements Parser {
  private draft: Draft = {};
  private readonly references: StreamedReferences = new Map();
  private ready: z.infer<typeof readySchema> | undefined;
  private failure: PartialReading | undefined;

  open(source: Source): Sink | null {
    if (source.via !== 'http') return null;
    return source.isSend || CONTINUING_PATHS.includes(pathOf(source)) ? this.eventsOrJson(source.isSend) : null;
  }

  read(): PartialReading {
    const { ready, draft, failure } = this;
    const reading: PartialReading = draft.document
      ? readMessage(messageSchema.parse(draft.document.response), this.references)
      : { status: ready ? 'streaming' : 'waiting' };
    return { ...reading, model: ready?.model_type, ...failure };
  }

  private eventsOrJson(isSend: boolean): Sink {
    let sink: Sink | undefined;
    const refusal = wholeBody((body) => (isSend ? this.takeRefusal(body) : undefined));
    return {
      write: (bytes) => {
        if (bytes.length > 0)
          (sink ??= bytes.toString('latin1', 0, 1) === '{' ? refusal : this.events(isSend)).write(bytes);
      },
      end: () => sink?.end?.(),
    };
  }

  /** Each stream starts with the whole message so far, and counts only if that is our message. */
  private events(isSend: boolean): Sink {
    const draft: Draft = {};
    let [numbers, isOurs] = [[] as number[], isSend];
    const edit = editor(draft, (more, field) => {
      if (field !== 'content') throw new Error('Text in an unknown field');
      numbers = numbers.concat(referenceNumbersIn(more));
    });
    return serverSentEvents(({ event, data }) => {
      const value: unknown = JSON.parse(data);
      if (event === 'ready' && isSend) this.ready = readySchema.parse(value);
      else if (event === 'hint' || event === 'toast')
        return isOurs ? this.takeHint(hintSchema.parse(value)) : undefined;
      // An edit under another name is still an edit: to skip it would leave a hole in the answer.
      if (event !== undefined && !Object.hasOwn(value ?? {}, 'v')) return;
      const isFirst = !draft.document;
      edit(value);
      if (isFirst) isOurs ||= this.isContinuedBy(draft);
      if (isOurs) this.draft = draft;
      if (isOurs && numbers.length > 0) this.noteReferences(numbers);
      numbers = [];
    });
  }

  /** Each conversation numbers its messages from 1, so the same id proves little: the text must be the same too. */
  private isContinuedBy(next: Draft): boolean {
    const [ours, theirs] = [writtenIn(this.draft), writtenIn(next)];
    const hasOurId = messageSchema.parse(next.document?.response).message_id === this.ready?.response_message_id;
    return hasOurId && (theirs.startsWith(ours) || (!!theirs && ours.startsWith(theirs)));
  }

  /** The batch that appends a marker also names its source, and a later batch may overwrite that. */
  private noteReferences(numbers: number[]): void {
    const { id, references = [] } = this.draft.document?.response?.fragments?.at(-1) ?? {};
    const latest = references.slice(-numbers.length);
    if (latest.length < numbers.length) return;
    // A longer list is the whole one, in which a marker's number is its index.
    const whole = references.length > numbers.length ? references : [];
    for (const [index, number] of numbers.entries())
      this.references.set(referenceKey(id, number), (whole[number] ?? latest[index]!).id);
  }

  private takeHint({ type, content, finish_reason, clear_response }: z.infer<typeof hintSchema>): void {
    if (type !== 'error') return;
    const dropped = clear_response && { text: '', citations: [] };
    this.failure = { status: failures.get(finish_reason) ?? 'failed', error: content, ...dropped };
  }

  private takeRefusal(body: Buffer): void {
    const { code, msg, data } = refusalSchema.parse(jsonOf(body));
    if (!code && !data?.biz_code) throw new Error('Neither events nor a refusal');
    const error = data?.biz_msg || msg || `error ${code || data?.biz_code}`;
    this.failure = { status: /too frequent|rate.?limit/i.test(error) ? 'limited' : 'failed', error };
  }
}

function storedAnswer(body: Buffer, isOurPrompt: (prompt: string) => boolean): PartialReading | undefined {
  const { chat_session: session, chat_messages: messages } = historySchema.parse(jsonOf(body)).data.biz_data;
  const branch = branchTo(session.current_message_id, messages, ({ message_id, parent_id }) => [message_id, parent_id]);
  const ours = branch.findIndex(
    (message) => !!contentOf(message, 'REQUEST') && isOurPrompt(contentOf(message, 'REQUEST')),
  );
  const answer = ours < 0 ? undefined : branch[ours + 1];
  return answer && { ...readMessage(answer), conversationId: session.id, model: session.model_type };
}

export const wire: Partial<Wire> = {
  sendPath: `^${CHAT}/completion$`,
  readSend(outgoing) {
    if (outgoing.via !== 'http' || pathOf(outgoing) !== `${CHAT}/completion`) return null;
    const { prompt, chat_session_id: conversationId, model_type: model } = sendSchema.parse(jsonOf(outgoing.body));
    return sentMessage({ text: prompt, conversationId, served: { model: model ?? null, effort: null } });
  },
  parseReply: () => new ReplyParser(),
  parseStored: (isOurPrompt) =>
    storedReplies(
      (source) => pathOf(source) === `${CHAT}/history_messages`,
      (body) => storedAnswer(body, isOurPrompt),
    ),
};
