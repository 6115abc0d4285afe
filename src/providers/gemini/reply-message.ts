import { nested, type Message } from '../wire/array-message.ts';
import { withoutMarkers } from '../wire/markers.ts';
import type { PartialReading } from '../wire/types.ts';

// Both transports and the stored conversation carry the same reply message. Its field 6 is the user's town, and is
// never read.

const BODY = { ids: 2, candidates: 5, quota: 28, modelLabel: 43 };
const CANDIDATE = { id: 1, text: 2, state: 9, media: 13, card: 23 };
const [RUNNING, FINISHED] = [1, 2];

/** Stands where the page draws an image or a card. One that has a line to itself goes with its line breaks. */
const PLACEHOLDER = /^http:\/\/googleusercontent\.com\/\w+\/\d+\n+|http:\/\/googleusercontent\.com\/\w+\/\d+/;
const CARD_PLACEHOLDER = /^http:\/\/googleusercontent\.com\/card_content\/\d+/;

export const candidateId = (candidate: Message): string => candidate.text(CANDIDATE.id);
const stateOf = (candidate: Message): number => candidate.message(CANDIDATE.state).number(1);

/** The id as it stands in a conversation's address. */
export const conversationIdIn = (ids: Message): string | null => ids.text(1).replace(/^c_/, '') || null;

/** Reads a field that no recording confirms, so that a wrong guess cannot discredit the text. */
function unconfirmed<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const imagesOf = (candidate: Message): string[] =>
  nested(candidate, CANDIDATE.media, 8)
    .messages(1)
    .flatMap((image) => nested(image, 1, 4).text(4) || []);

/** One draft of the answer. Each snapshot of it has the whole text so far. */
export function readCandidate(candidate: Message): PartialReading {
  const written = candidate.message(CANDIDATE.text).text(1);
  const source = (CARD_PLACEHOLDER.test(written) && candidate.message(CANDIDATE.card).text(1)) || written;
  const images = unconfirmed(() => imagesOf(candidate)) ?? [];
  const [state, isImageOnly] = [stateOf(candidate), images.length > 0 && candidate.has(CANDIDATE.text)];
  if (state > FINISHED || (state === FINISHED && !source && !isImageOnly)) return { status: 'unrecognised' };
  const { text } = withoutMarkers(source, PLACEHOLDER, () => null);
  return { status: state === FINISHED ? 'finished' : 'streaming', text, images, answerId: candidateId(candidate) };
}

/** What the reply messages of one turn add up to. */
export class GeminiTurn {
  private candidate: Message | undefined;
  /** The id of the reply that brought the first candidate. The channel may carry a later turn's too. */
  private replyId = '';
  private conversationId: string | null = null;
  private model: string | null = null;
  private resetsAt: number | undefined;
  private failure: PartialReading | undefined;

  /** `earlier` has the ids of other turns' candidates, whose last messages may still come. */
  constructor(private readonly earlier: ReadonlySet<string> = new Set()) {}

  get hasCandidate(): boolean {
    return !!this.candidate;
  }

  get isFinished(): boolean {
    return !!this.candidate && stateOf(this.candidate) === FINISHED;
  }

  /** Returns the ids of the message's candidates. */
  take(body: Message): string[] {
    const candidates = body.messages(BODY.candidates);
    const ids = candidates.map(candidateId);
    const replyId = body.message(BODY.ids).text(2);
    const isAnotherReply = !!replyId && !!this.replyId && replyId !== this.replyId;
    if (isAnotherReply || ids.some((id) => this.earlier.has(id))) return ids;
    if (candidates.length > 0) this.replyId ||= replyId;
    this.conversationId = conversationIdIn(body.message(BODY.ids)) ?? this.conversationId;
    this.model = body.text(BODY.modelLabel) || this.model;
    this.resetsAt = unconfirmed(() => resetIn(body)) ?? this.resetsAt;
    // The page shows the first draft. A renewed request may repeat snapshots from before the end.
    const [shown] = candidates;
    if (shown && !(this.isFinished && stateOf(shown) <= RUNNING)) this.candidate = shown;
    return ids;
  }

  fail(failure: PartialReading): void {
    if (!this.isFinished) this.failure ??= failure;
  }

  read(): PartialReading {
    const { candidate, conversationId, model, failure } = this;
    return {
      conversationId,
      model,
      ...(candidate ? readCandidate(candidate) : { status: conversationId ? 'streaming' : 'waiting' }),
      ...failure,
      // A quota is one model's. While Gemini still answers, with another model, the account is not limited.
      resetsAt: failure?.status === 'limited' ? this.resetsAt : null,
    };
  }
}

function resetIn(body: Message): number | undefined {
  const [quota] = body.message(BODY.quota).messages(1);
  const seconds = quota?.message(4).number(1);
  return seconds ? seconds * 1000 : undefined;
}
