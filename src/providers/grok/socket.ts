import { z } from 'zod';
import type { Failure } from '../wire/grpc.ts';
import { sentMessage } from '../wire/reader.ts';
import type { Citation, Parser, PartialReading, ReplyStatus, SentMessage, Sink, Source } from '../wire/types.ts';
import { isTree, jsonOf, type Tree } from '../wire/values.ts';
import { Cards, errorSchema, failureFrom } from './answer.ts';

// grok.com's newer transport: JSON events on one socket, which carries every turn.

const ANSWER_CHANNEL = 'CHANNEL_ASSISTANT_RESPONSE';
const SEND_EVENTS = ['conversation.item.create', 'response.create'];
/** Only `completed` has been recorded. The others are those of the Realtime API, which the events follow. */
const ENDINGS = new Map<unknown, ReplyStatus>([
  ['completed', 'finished'],
  ['cancelled', 'stopped'],
  ['incomplete', 'cut_off'],
  ['failed', 'failed'],
]);

/** The kinds of chunk. Any other may be answer text under a new name. */
const KNOWN_CHUNK = /^(metadata|text|phase_marker|ui_layout|follow_up_suggestions|card_attachment|(tool|render)_\w+)$/;

/** One short paragraph. Anything longer before a tool call may be the first part of the answer, so the page must say. */
const REMARK = /^.{0,500}$/;

const page = z.object({ url: z.string(), title: z.string().nullish() });
const chunkSchema = z.object({
  /** Some modes run several agents at once, and name the one that each chunk is from. */
  metadata: z.object({ rollout_id: z.unknown().optional() }).nullish(),
  text: z
    .object({ text: z.string(), channel: z.string() })
    .or(z.strictObject({ channel: z.string() }))
    .optional(),
  tool_usage_card: z.unknown().optional(),
  tool_result: z.object({ web_search: z.object({ webpages: z.array(page.partial()).nullish() }).nullish() }).optional(),
  render_citation: page.partial().optional(),
});
const itemSchema = z.object({
  id: z.string().optional(),
  role: z.string().optional(),
  status: z.string().optional(),
  x_grok: z
    .object({
      input_chunks: z.array(z.object({ text: z.object({ text: z.string() }).optional() })).nullish(),
      output_chunks: z.array(z.unknown()).nullish(),
    })
    .optional(),
});
const responseSchema = z.object({
  id: z.string(),
  status: z.string().optional(),
  x_grok: z.object({ model: z.string().optional() }).optional(),
});
const outputSchema = z.object({ stream_error: errorSchema.nullish(), card_attachment: z.unknown().optional() });
const frameSchema = z.object({ session_id: z.string().nullish(), event: z.looseObject({ type: z.string() }) });

type Item = z.infer<typeof itemSchema>;

const eventIn = (frame: Buffer): Tree & { type: string } => frameSchema.parse(jsonOf(frame)).event;
const promptIn = ({ x_grok }: Item): string =>
  (x_grok?.input_chunks ?? []).map(({ text }) => text?.text ?? '').join('');

export function readSocketSend(frame: Buffer): SentMessage | null {
  const { type, item } = eventIn(frame);
  const text = SEND_EVENTS.includes(type) && promptIn(itemSchema.parse(item));
  return text ? sentMessage({ text }) : null;
}

/** The text and citations that one response's chunks add up to. */
class Chunks {
  private text = '';
  private citations: Citation[] = [];
  private readonly titles = new Map<string | undefined, string | null | undefined>();
  private isAfterTool = false;
  /** The agent that wrote `text`. */
  private writer: unknown;

  add(given: unknown): void {
    if (!Object.keys(given as Tree).every((kind) => KNOWN_CHUNK.test(kind))) throw new Error('Unknown chunk');
    const {
      metadata,
      text,
      tool_usage_card: toolCall,
      tool_result: result,
      render_citation: cited,
    } = chunkSchema.parse(given);
    for (const { url, title } of result?.web_search?.webpages ?? []) this.titles.set(url, title);
    if (cited?.url)
      this.citations.push({ url: cited.url, title: this.titles.get(cited.url) ?? null, at: this.text.length });
    const isWriter = !this.text || metadata?.rollout_id === this.writer;
    this.isAfterTool ||= !!toolCall && isWriter;
    if (text?.channel !== ANSWER_CHANNEL || !('text' in text) || !text.text) return;
    if (!isWriter) throw new Error('Several agents wrote on the channel of the answer');
    this.writer = metadata?.rollout_id;
    // What the model said before a tool call was a remark, although it came on the answer's channel.
    if (this.isAfterTool && !REMARK.test(this.text.trim())) throw new Error('More than a remark before a tool call');
    if (this.isAfterTool) [this.text, this.citations, this.isAfterTool] = ['', [], false];
    this.text += text.text;
  }

  read(): Pick<PartialReading, 'text' | 'citations'> {
    return { text: this.text, citations: [...this.citations] };
  }
}

interface Turn {
  chunks: Chunks;
  cards: Cards;
  isAccepted?: boolean;
  /** The session that took the prompt. One socket may carry several. */
  sessionId?: string | null;
  response?: z.infer<typeof responseSchema>;
  ending?: PartialReading | Failure;
  /** The text when the socket was lost. A replay that does not begin with it did not start from the beginning. */
  textAtLoss?: string;
}

const newTurn = (): Turn => ({ chunks: new Chunks(), cards: new Cards() });

export class SocketParser implements Parser {
  private turn = newTurn();
  private conversationId: string | null = null;

  open({ via, isSend }: Source): Sink | null {
    if (via !== 'socket' || !(isSend || this.turn.textAtLoss)) return null;
    let isFollowed = isSend;
    return {
      write: (frame) => {
        isFollowed ||= this.beginsReplay(frame);
        if (isFollowed) this.takeFrame(frameSchema.parse(jsonOf(frame)));
      },
      end: () => (isFollowed ? this.loseSocket() : undefined),
    };
  }

  beginTurn(): void {
    this.turn = newTurn();
  }

  read(): PartialReading {
    const { chunks, cards, isAccepted, response, ending, textAtLoss } = this.turn;
    const [written, { images }] = [chunks.read(), cards];
    const isDoubtful = !written.text?.startsWith(textAtLoss ?? '') || (!written.text && images.length === 0);
    if (ending?.status === 'finished' && isDoubtful) return { status: 'unrecognised' };
    return {
      status: isAccepted || response ? 'streaming' : 'waiting',
      ...written,
      images,
      conversationId: this.conversationId,
      model: response?.x_grok?.model,
      answerId: response?.id,
      ...ending,
    };
  }

  private loseSocket(): void {
    const { turn } = this;
    if (turn.ending) return;
    turn.textAtLoss ||= turn.chunks.read().text;
    if (!turn.textAtLoss) turn.ending = { status: 'unrecognised' };
  }

  /** Nothing shows which chunks were missed between two sockets, so a new one counts only if it starts our response again. */
  private beginsReplay(frame: Buffer): boolean {
    const { turn } = this;
    const isReplay =
      frame.includes('"response.created"') && responseSchema.parse(eventIn(frame).response).id === turn.response?.id;
    if (isReplay && !turn.ending) [turn.chunks, turn.sessionId] = [new Chunks(), undefined];
    return isReplay;
  }

  private takeFrame({ session_id: sessionId, event }: z.infer<typeof frameSchema>): void {
    const { turn } = this;
    // An event that names our response is ours, in whichever session.
    const isNamed =
      !!turn.response && turn.response.id === (isTree(event.response) ? event.response.id : event.response_id);
    if (sessionId && turn.sessionId && sessionId !== turn.sessionId && !isNamed) return;
    this.take(event);
    if (turn.isAccepted || turn.response) turn.sessionId ||= sessionId;
  }

  private take(event: Tree & { type: string }): void {
    const { turn } = this;
    // A title and follow-up questions still come after the end.
    if (turn.ending) return;
    const isOurs = !!turn.response && (event.response_id ?? turn.response.id) === turn.response.id;
    switch (event.type) {
      case 'conversation.attached':
        return void (this.conversationId = z.object({ id: z.string() }).parse(event.conversation).id);
      case 'conversation.item.added':
        return void (turn.isAccepted ||= itemSchema.parse(event.item).role === 'user');
      case 'response.created':
        return void (turn.response ??= responseSchema.parse(event.response));
      case 'response.chunk':
        return isOurs ? turn.chunks.add(event.chunk) : undefined;
      case 'response.grok.output':
        return isOurs || !turn.response ? this.takeOutput(outputSchema.parse(event.output)) : undefined;
      case 'response.done':
        return this.finish(responseSchema.parse(event.response));
      case 'error':
        return void (turn.ending = failureFrom(errorSchema.parse(event.error)));
      case 'session.ended':
        return void (turn.ending = { status: 'failed', error: 'The session ended before the answer did' });
      default:
        // Text that comes in an event of another name would be missing from the answer.
        if (isOurs && ('chunk' in event || 'delta' in event)) throw new Error('Unknown event');
    }
  }

  private takeOutput({ stream_error: error, card_attachment: card }: z.infer<typeof outputSchema>): void {
    if (card) this.turn.cards.add(card);
    if (error) this.turn.ending = failureFrom(error);
  }

  private finish({ id, status }: z.infer<typeof responseSchema>): void {
    if (id !== this.turn.response?.id) return;
    const ending = ENDINGS.get(status) ?? 'unrecognised';
    this.turn.ending = { status: ending, error: ending === 'failed' ? 'The response failed' : null };
  }
}

/** The conversation that the site replays on a socket when a page attaches to it, oldest first. */
export class SocketHistory {
  private isAfterOurPrompt = false;
  private answer: Item | undefined;

  constructor(private readonly isOurPrompt: (prompt: string) => boolean) {}

  /** The socket may be any of the page's, so a frame of another kind is no damage. */
  take(frame: Buffer): void {
    if (!frame.includes('"conversation.history.item"')) return;
    const { item: given } = eventIn(frame);
    if (!isTree(given)) return;
    const item = itemSchema.parse(given);
    if (item.role === 'user') this.isAfterOurPrompt = this.isOurPrompt(promptIn(item));
    else if (this.isAfterOurPrompt) [this.answer, this.isAfterOurPrompt] = [item, false];
  }

  read(): PartialReading | undefined {
    const { id, status, x_grok } = this.answer ?? {};
    if (!x_grok?.output_chunks) return undefined;
    const chunks = new Chunks();
    for (const chunk of x_grok.output_chunks) chunks.add(chunk);
    return { status: status ? (ENDINGS.get(status) ?? 'streaming') : 'closed', ...chunks.read(), answerId: id };
  }
}
