import type { Problem } from '../../../machines/round/problems.ts';

/** An HTTP request, or a socket's frame, that carries the round's prompt. No `url` here has its query. */
export type Outgoing = { via: 'http'; method: string; url: string; body: Buffer } | { via: 'socket'; body: Buffer };

/** A model and an effort as the site's traffic names them. */
export interface Served {
  model: string | null;
  effort: string | null;
}

export interface SentFile {
  name: string;
  bytes: number | null;
}

/** What a send says. Null stands for whatever the site's format does not tell. */
export interface SentMessage {
  /** The prompt. */
  text: string;
  messageId: string | null;
  /** The id that the page has chosen for the answer. */
  answerId: string | null;
  conversationId: string | null;
  served: Served;
  /** Null unless the send lists every attached file by name. */
  files: SentFile[] | null;
}

/** Where bytes come from: an HTTP reply with a 2xx status, or a socket. `isSend`: the prompt left by it. */
export type Source = { via: 'http'; isSend: boolean; method: string; url: string } | { via: 'socket'; isSend: boolean };

/** Takes the bytes of one source: an HTTP reply in chunks of any size, a socket one whole frame at a time. */
export interface Sink {
  write(bytes: Buffer): void;
  /** The source is over, whether it was complete or broke off. */
  end?(): void;
}

export type ReplyStatus =
  /** Nothing of this turn has come yet. */
  | 'waiting'
  /** The site has taken the prompt, and has not marked the reply's end. Also after a stream that broke off. */
  | 'streaming'
  /** Like `streaming`, but the rest of a reply to an HTTP send comes over a socket. */
  | 'handed_off'
  /** The site marked a normal end. This alone proves that `text` is whole. */
  | 'finished'
  /** The stream of a site that marks no end is over. `text` is exact, and whole if it ends in the sentinel. */
  | 'closed'
  /** The turn is over, but its answer is not in the stream, so the page must give it. */
  | 'no_text'
  /** The site ended the answer early, as at its token limit. */
  | 'cut_off'
  /** Somebody pressed Stop. */
  | 'stopped'
  /** The model or a filter declined to answer. */
  | 'refused'
  /** A usage or rate limit: see `resetsAt`. */
  | 'limited'
  | 'conversation_full'
  | 'prompt_too_long'
  /** Any other error that the site reports. */
  | 'failed'
  /** The format has changed, or the stream is damaged or too large. Nothing else in the reading is kept. */
  | 'unrecognised';

export interface Citation {
  url: string;
  title: string | null;
  /** The index in `text` after which it stands, or null if that is not known. */
  at: number | null;
}

/** What the site's traffic has said of one turn so far. */
export interface Reading {
  status: ReplyStatus;
  /** The answer as the model wrote it: no thinking, no tools, and no citation tags that only the site can draw. */
  text: string;
  citations: Citation[];
  /** `text` with its citations as links, if the site words those itself. Otherwise they are made from `citations`. */
  linkedText: string | null;
  /** The generated images: each an absolute address, a `data:` address, or else the site's own id for it. */
  images: string[];
  /** The site's own words for a failure, a refusal or a limit. They reach users and logs. */
  error: string | null;
  /** When a limit lifts, in Unix milliseconds. It is used only if the status is `limited`. */
  resetsAt: number | null;
  /** The same, where the site gives a wait and no time. */
  retryAfterMs: number | null;
  /** As it stands in the conversation's address. */
  conversationId: string | null;
  /** The model that answered. */
  model: string | null;
  answerId: string | null;
  /** The ids of the turn's messages, the newest last, if the page's `answerId` attribute shows the same ids. */
  messageIds: string[];
}

/** A reading as a parser gives it: whatever it leaves out is empty. */
export type PartialReading = Partial<Reading> & Pick<Reading, 'status'>;

/**
 * A site's parser for one turn: a pure function of the bytes that it is given, with no clock and no requests.
 * It throws at whatever it cannot follow. It is only ever run inside a `Reader`, which turns that into `unrecognised`.
 */
export interface Parser {
  /**
   * Called once for each of the tab's sources, in order, including those that were opened before the send.
   * Returns null for one that cannot carry this turn. A reply that the page reopens is a further source: give each its
   * own framing, and keep the turn's state in the parser.
   */
  open(source: Source): Sink | null;
  /** Called just before the send. What has come so far, on a source that lasts, belongs to earlier turns. */
  beginTurn?(): void;
  /** Costly work, such as joining texts, belongs here and not in `write`. */
  read(): PartialReading;
}

/** What is known of a site's traffic. */
export interface Wire {
  /** A regular expression for the paths of sends. A request there that cannot be read may have been the prompt. */
  sendPath: string | null;
  /** Requests to paths that start so are never recorded. */
  ignoredPaths: readonly string[];
  /** Null for anything but a send in a known format, such as a request for a title. It may throw, to the same effect. */
  readSend(outgoing: Outgoing): SentMessage | null;
  /** The parser for the reply to a send that `readSend` knew. */
  parseReply(send: SentMessage, outgoing: Outgoing): Parser;
  /**
   * The parser for a stored conversation, as the page loads it. It reads the answer to the first prompt that
   * `isOurPrompt` accepts, and is `waiting` if there is none.
   */
  parseStored(isOurPrompt: (prompt: string) => boolean): Parser;
  /** Explains a send's reply with a 4xx status. */
  explainRejection(status: number, body: string): (Problem & { resetsAt?: number }) | null;
  isUpload(request: { method: string; url: string }): boolean;
  /** Whether the reply to an upload says that the file can be used. */
  saysFileIsReady(body: string): boolean;
}
