/** What a tab's network showed of one send. Only requests that carry the round's nonce appear. */
export type TrafficEvent =
  | { kind: 'request'; id: string; method: string; url: string; body: string }
  /** `isSized`: the site stated the reply's length, so it had written all of it. */
  | { kind: 'response'; id: string; status: number; isSized: boolean }
  | { kind: 'data'; id: string; text: string }
  /** Part of this reply was missed. */
  | { kind: 'torn'; id: string }
  | { kind: 'end'; id: string }
  | { kind: 'frame'; text: string }
  | { kind: 'socketClosed' }
  /** A request may have left unseen. */
  | { kind: 'gap' };

export interface TrafficFilter {
  nonce: string;
  /** Paths that start so are never read: the site's drafts and its anti-abuse calls. */
  ignoredPaths: readonly string[];
  /** A regular expression. A request to such a path without the nonce is a gap; if there is none, so is any opaque body. */
  sendPath: string | null;
}
