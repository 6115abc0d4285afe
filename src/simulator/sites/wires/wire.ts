import type { Conditions } from '../../conditions.ts';
import type { Chosen, FileCard, Conversation, Ending, Failure, Reply, Source, Turn } from '../../conversation.ts';

// oxlint-disable-next-line typescript/no-explicit-any -- Both ends of every wire are the simulator's own.
export type Json = any;

/**
 * One transport of a site: its server's half and its page's half. Both are written from descriptions of the real
 * traffic, and share nothing with the readers in `src/providers`.
 */
export interface Wire {
  /** The hosts that it uses beside the site's own. */
  hosts?: string[];
  serve(server: Server): Routes;
  /** Serves a page's WebSocket. */
  serveSocket?(server: Server, socket: Socket): void;
  connect(chat: Chat): Client;
}

/** Handlers, by a pattern for the whole path. */
export type Routes = Record<string, (call: Call) => void | Promise<void>>;

/** One site's part of the backend. */
export interface Server {
  conditions(): Conditions;
  /** Offers a message to the site. Undefined if the sender went away first. */
  receive(prompt: Prompt, isGone: () => boolean): Promise<Answer | RejectedSend | undefined>;
  /** Each turn of a conversation as it stands now, oldest first. */
  answers(conversationId: string): Answer[];
  /** Encodes a turn as it is generated: from its start, or `fromNow` for a stream that opens with a snapshot. */
  play<Frame>(answer: Answer, encoder: (answer: Answer) => Encoder<Frame>, sink: Sink<Frame>, fromNow?: boolean): void;
  stop(conversationId: string): void;
  image(id: string): Uint8Array;
}

/** A message as the server read it from a send. */
interface Prompt extends Partial<Chosen> {
  text: string;
  id?: string;
  /** Left out where the server names a new conversation. */
  conversationId?: string;
  isNew: boolean;
  fileIds?: string[];
}

/** A send that the site did not take. */
interface RejectedSend extends Failure {
  status: number;
}

/** A turn as an encoder sees it. While the turn is played, `reply` and `isDrifted` move on with each update. */
export interface Answer {
  /** The assistant message's id. */
  id: string;
  conversation: Conversation;
  turn: Turn;
  /** The turn's place in its conversation, from 0. */
  index: number;
  /** The label of the model that answers. */
  model: string;
  /** What a search found before the answer began. */
  sources: Source[];
  reply: Reply;
  /** From here on the text goes where the known format has none. */
  isDrifted: boolean;
}

/** The frames for each kind of update. A format leaves out the kinds that it cannot carry. */
export interface Encoder<Frame> {
  start(): Frame[];
  think(note: string): Frame[];
  text(text: string): Frame[];
  /** The last words before a citation, and its source. */
  cite(words: string, source: Source): Frame[];
  image?(id: string): Frame[];
  research?(): Frame[];
  /** Takes back a preamble or, in a format that cannot, follows it with a tool call. */
  rewrite(preamble: Reply): Frame[];
  /** No site sends this: it is a cue for the simulated page, in a frame that says nothing else. */
  pose(isPosing: boolean): Frame[];
  fail(failure: Failure): Frame[];
  end(how: Ending): Frame[];
}

/** Where frames go. */
export interface Sink<Frame> {
  write(frames: Frame[]): void;
  end(): void;
  /** Cuts the page's stream while generation goes on. */
  drop(): void;
  /** Calls back once nothing more can be written. */
  onClose(listener: () => void): void;
}

/** One HTTP request. */
export interface Call {
  url: URL;
  method: string;
  /** What the route's pattern captured. */
  params: string[];
  bytes: Uint8Array;
  text(): string;
  json(): Json;
  /** `Server.receive`, with what the page chose in its menus. */
  receive(prompt: Prompt): Promise<Answer | RejectedSend | undefined>;
  reply(status: number, type: string, body: string | Uint8Array): void;
  replyJson(body: Json, status?: number): void;
  /** Opens an HTTP 200. `break` resets the stream where `drop` closes it cleanly. */
  stream<Frame>(type: string, framing: (frame: Frame) => string | Uint8Array): Sink<Frame> & { break(): void };
}

export interface Socket extends Sink<Json> {
  isClosed(): boolean;
  onMessage(listener: (frame: Json) => unknown): void;
}

/** A turn as the page has it. */
export interface PageTurn {
  id: string;
  prompt: string;
  cards: FileCard[];
  reply: Reply;
}

/** The page, as its client sees it. */
export interface Chat {
  conditions: Conditions;
  /** The page's own invention, until `accept` brings the server's. */
  conversationId: string;
  /** It includes the turn that is being sent. */
  turns: PageTurn[];
  chosen(): Chosen;
  /** The site has taken the newest message. */
  accept(conversationId?: string): void;
  /** A reply has changed, and is to be drawn. */
  changed(): void;
  /** Resolves at the first change after which the test holds. */
  until(test: () => unknown): Promise<void>;
  /** Posts a send. What the page chose in its menus goes in a header, as not every format has a known place for it. */
  post(url: string, request: Outgoing): Promise<Response>;
}

export interface Outgoing {
  body?: string | Uint8Array | URLSearchParams;
  headers?: Record<string, string>;
  byXhr?: boolean;
}

/** The page's half of a wire. It decodes what arrives into the turn's `reply`. */
export interface Client {
  /** Fetches the stored conversation. */
  load(): Promise<PageTurn[]>;
  /** Resolves when its stream is over. A message that has not been accepted by then was refused. */
  send(turn: PageTurn): Promise<void>;
  /** Follows a turn that is still running. Without it, the page polls the stored conversation. */
  resume?(turn: PageTurn): Promise<void>;
  /** Without it, the page stops by a route of the simulator's own. */
  stop?(): void;
  /** The editor has text. */
  typing?(): void;
}
