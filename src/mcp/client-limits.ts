/** What a client passes on to its model. */
export interface ClientLimits {
  /** The largest reply, in bytes of UTF-8. Counting bytes holds in any script, and counting characters would not. */
  maxBytes: number;
  /** Whether the client hides a reply's text when there is `structuredContent`. */
  hidesText: boolean;
}

/** About 6,000 tokens of English, or 8,000 characters of Chinese. Most clients cut at 10,000 to 25,000 tokens. */
export const MAX_REPLY_BYTES = 24_000;
/** Claude Code cuts the middle out of an error of over 11,000 characters. */
export const MAX_ERROR_BYTES = 10_000;
/** Codex's limit for a model that it does not know, such as one that is newer than itself. */
const MAX_CODEX_BYTES = 10_000;

/** The limits of a client, by the name that it gives when it connects. */
export function limitsOf(clientName = ''): ClientLimits {
  if (clientName.startsWith('codex')) return { maxBytes: MAX_CODEX_BYTES, hidesText: true };
  return { maxBytes: MAX_REPLY_BYTES, hidesText: clientName.startsWith('claude-code') };
}
