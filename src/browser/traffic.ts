/** What a tab's network showed during one round. `id` names a request or a socket, and `bytes` and `body` are base64. */
export type TrafficEvent =
  /** The latch is about to be armed. Only what leaves after this can be the send. */
  | { kind: 'armed' }
  /** `url` has no query, which can hold credentials. `body` is there only if the request carries the round's nonce and left after `armed`. */
  | { kind: 'request'; id: string; method: string; url: string; body?: string }
  /** `isSized`: the site stated the reply's length, so it had written all of it. */
  | { kind: 'response'; id: string; status: number; isSized: boolean; mimeType: string }
  | { kind: 'data'; id: string; bytes: string }
  /** Part of this reply was missed. */
  | { kind: 'torn'; id: string }
  | { kind: 'end'; id: string }
  /** `at` is in milliseconds, from no particular start. */
  | { kind: 'frame'; id: string; bytes: string; isText: boolean; at: number }
  /** A frame that carries the nonce left by this socket. */
  | { kind: 'frameSent'; id: string; body?: string }
  | { kind: 'socketClosed'; id: string }
  /** Every request and socket so far is over: the page was left, or the recording broke off. */
  | { kind: 'reset' }
  /** Something left that may be the prompt, in a form that we cannot read. */
  | { kind: 'gap' }
  /** Something left after the site had been given the prompt as a draft. It may be the order to send that draft. */
  | { kind: 'afterDraft' };

export interface TrafficFilter {
  nonce: string;
  /** Paths that start so are never read: the site's drafts, telemetry and anti-abuse calls. */
  ignoredPaths: readonly string[];
  /** A regular expression. A request to such a path without the nonce is a gap. */
  sendPath: string | null;
}
