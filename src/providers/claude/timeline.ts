import { createHash } from 'node:crypto';
import { connectFrames } from '../wire/framings.ts';
import { ProtoMessage } from '../wire/protobuf.ts';
import { sentMessage } from '../wire/reader.ts';
import type { Parser, PartialReading, ReplyStatus, SentFile, SentMessage, Sink, Source } from '../wire/types.ts';
import { pathOf } from '../wire/values.ts';
import { TimelineState, type Message } from './timeline-state.ts';

// Claude's newer transport. The send's own reply is empty: every turn comes on one stream of protobuf events, which the
// page opens as it loads, and opens again whenever the server closes it.

const SERVICE = '/claudeai-rpc/anthropic.bard.api.v1alpha.ConversationService';

/** The field numbers of the site's schema. */
const ACTION = { header: 1, sendMessage: 2 };
const SEND = { messageId: 1, answerId: 2, text: 3, uploads: 4, model: 7, inlineFiles: 15 };
const EVENT = { update: 1, append: 2, error: 3, limit: 4, ack: 5, version: 10 };
const CONVERSATION = { status: 3, model: 6, errorClass: 35, resetsAt: 61 };
const ERROR = { type: 1, message: 2, displayMessage: 3, rateLimit: 5 };

const [STATUS_ERROR, CLASS_RATE_LIMIT, LIMIT_EXCEEDED] = [5, 1, 3];

/** By `stop_reason`. */
const endings: Record<number, ReplyStatus> = {
  0: 'streaming',
  1: 'finished',
  2: 'cut_off',
  4: 'refused',
  5: 'finished',
  8: 'conversation_full',
  9: 'conversation_full',
  10: 'stopped',
  11: 'failed',
  12: 'cut_off',
};

const millisecondsOf = (timestamp: ProtoMessage): number | null => timestamp.number(1) * 1000 || null;

export function readTimelineSend(url: string, body: Buffer): SentMessage | null {
  if (pathOf({ url }) !== `${SERVICE}/PerformAction`) return null;
  const action = new ProtoMessage(body);
  if (!action.has(ACTION.sendMessage)) return null;
  const send = action.message(ACTION.sendMessage);
  const filesIn = (field: number, name: number, size: number): SentFile[] =>
    send.messages(field).map((file) => ({ name: file.text(name), bytes: file.number(size) || null }));
  return sentMessage({
    text: send.text(SEND.text),
    messageId: send.text(SEND.messageId) || null,
    answerId: send.text(SEND.answerId) || null,
    conversationId: action.message(ACTION.header).text(2) || null,
    served: { model: send.message(SEND.model).text(2) || null, effort: null },
    files: [...filesIn(SEND.uploads, 2, 3), ...filesIn(SEND.inlineFiles, 1, 2)],
  });
}

function failureIn(error: ProtoMessage): PartialReading {
  const isLimit = error.has(ERROR.rateLimit) || error.text(ERROR.type).includes('rate_limit');
  return {
    status: isLimit ? 'limited' : 'failed',
    error: error.text(ERROR.displayMessage) || error.text(ERROR.message) || null,
    retryAfterMs: error.message(ERROR.rateLimit).number(1) * 1000 || null,
  };
}

/** Runs `read` on a part that the answer's text does not depend on, and skips that part if it cannot be read. */
function ifReadable(read: () => void): void {
  try {
    read();
  } catch {
    // The site changes its schema often, and the page still shows what these parts say.
  }
}

/** Reads one turn from the timeline: that of a send or, in a page that was loaded later, that of a prompt. */
export class TimelineParser implements Parser {
  private readonly state = new TimelineState();
  /** For each event's digest, the stream that first brought it. */
  private readonly seen = new Map<string, Source>();
  private model: string | undefined;
  private failure: PartialReading | undefined;
  /** Set by a `message_limit` that says "exceeded", which a good answer may have too. */
  private exceeded: { resetsAt: number | null } | undefined;

  constructor(private readonly turn: SentMessage | ((prompt: string) => boolean)) {}

  open(source: Source): Sink | null {
    if (source.via !== 'http' || pathOf(source) !== `${SERVICE}/StreamTimeline`) return null;
    // The last frame only says why this stream closed, and the page opens another.
    return connectFrames((payload, isLast) => (isLast ? undefined : this.take(payload, source)));
  }

  beginTurn(): void {
    [this.failure, this.exceeded] = [undefined, undefined];
  }

  read(): PartialReading {
    const { state, model, exceeded } = this;
    const promptId = this.promptId();
    const hasPrompt = state.messages.has(promptId);
    const answer = this.answerTo(promptId);
    // The recording began in the middle of the turn, and may have missed a whole block.
    if (answer && !hasPrompt && !state.hasSnapshot) return { status: 'unrecognised' };
    const begun = hasPrompt ? 'streaming' : 'waiting';
    const status = answer ? (endings[answer.stopReason] ?? 'unrecognised') : begun;
    const reading = { model, status, ...(answer && { answerId: answer.id, ...state.contentOf(answer.id) }) };
    const isUnexplained = status === 'waiting' || status === 'streaming' || status === 'failed';
    const failed = { ...reading, ...(isUnexplained && this.failure) };
    const isLimited = failed.status === 'failed' || failed.status === 'limited';
    return isLimited && exceeded
      ? { ...failed, status: 'limited', resetsAt: exceeded.resetsAt ?? failed.resetsAt }
      : failed;
  }

  private promptId(): string {
    const { turn } = this;
    if (typeof turn !== 'function') return turn.messageId ?? '';
    return [...this.state.prompts()].find(([, prompt]) => turn(prompt))?.[0] ?? '';
  }

  private answerTo(promptId: string): Message | undefined {
    const { messages } = this.state;
    const named = typeof this.turn === 'function' ? undefined : messages.get(this.turn.answerId ?? '');
    const replies = (one: Message): boolean => one.isAssistant && promptId !== '' && one.parentId === promptId;
    return named ?? [...messages.values()].findLast(replies);
  }

  private take(payload: Buffer, source: Source): void {
    const event = new ProtoMessage(payload).message(1);
    if (this.isRepeated(event, payload, source)) return;
    if (event.has(EVENT.update)) this.update(event.message(EVENT.update));
    else if (event.has(EVENT.append)) {
      this.state.append(event.message(EVENT.append));
      this.failure = undefined;
    } else ifReadable(() => this.takeNotice(event));
  }

  private takeNotice(event: ProtoMessage): void {
    if (event.has(EVENT.error)) this.noteFailure(failureIn(event.message(EVENT.error)));
    else if (event.has(EVENT.limit)) {
      const limit = event.message(EVENT.limit);
      this.exceeded = limit.number(1) === LIMIT_EXCEEDED ? { resetsAt: millisecondsOf(limit.message(2)) } : undefined;
    } else if (event.has(EVENT.ack)) this.takeAck(event.message(EVENT.ack));
  }

  /** A reopened stream starts from the last version that the page read, which may be before the last that we did. */
  private isRepeated(event: ProtoMessage, payload: Buffer, source: Source): boolean {
    if (event.message(EVENT.update).number(1)) this.seen.clear();
    if (!event.has(EVENT.version)) return false;
    const digest = createHash('sha256').update(payload).digest('base64');
    if (!this.seen.has(digest)) this.seen.set(digest, source);
    return this.seen.get(digest) !== source;
  }

  private update(update: ProtoMessage): void {
    const { messages } = this.state;
    const sentId = typeof this.turn === 'function' ? '' : this.promptId();
    const hadPrompt = messages.has(sentId);
    this.state.update(update);
    if (!hadPrompt && messages.has(sentId)) this.failure = undefined;
    ifReadable(() => this.takeConversation(update.message(2), messages.has(sentId)));
  }

  private takeConversation(conversation: ProtoMessage, isAfterOurPrompt: boolean): void {
    this.model = conversation.message(CONVERSATION.model).text(2) || this.model;
    if (!isAfterOurPrompt || conversation.number(CONVERSATION.status) !== STATUS_ERROR) return;
    const isLimit = conversation.number(CONVERSATION.errorClass) === CLASS_RATE_LIMIT;
    const resetsAt = millisecondsOf(conversation.message(CONVERSATION.resetsAt));
    this.noteFailure(isLimit ? { status: 'limited', resetsAt } : { status: 'failed' });
  }

  /** An acknowledgement with an error refuses an action. One that names no message may be `warm_turn`'s, or any other's. */
  private takeAck(ack: ProtoMessage): void {
    if (!ack.has(3) || typeof this.turn === 'function') return;
    const refusal = ack.message(3);
    const [id, failure] = [refusal.text(2), failureIn(refusal.message(1))];
    const isLimitOnSending = failure.status === 'limited' && !this.state.messages.has(this.promptId());
    if (id ? [this.turn.messageId, this.turn.answerId].includes(id) : isLimitOnSending) this.noteFailure(failure);
  }

  /** Several events may tell of one failure, each with a part of what is known. */
  private noteFailure(failure: PartialReading): void {
    const known = Object.entries(failure).filter(([, value]) => value !== null);
    const status = this.failure?.status === 'limited' ? 'limited' : failure.status;
    this.failure = { ...this.failure, ...Object.fromEntries(known), status };
  }
}
