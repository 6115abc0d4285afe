import type { OriginRules } from '../../../base/origins.ts';

/** What the hub gives the script that it runs in each document and worker of a guarded tab. */
export interface PageTerms {
  /** The name of the script's `PageControl` in the global object. Its binding to the hub is that name and `Tell`. */
  key: string;
  origins: OriginRules[];
  mayReadClipboard: boolean;
  mayWriteClipboard: boolean;
}

/** A window that a page wants to open. It waits, blank, at `BLANK_PREFIX` and its token, unless it is refused. */
export interface WantedWindow {
  token: string;
  url: string;
}
export const BLANK_PREFIX = 'about:blank#opening-';

export interface PageControl {
  /** The hub's answer about a wanted window. */
  settle(token: string, mayLoad: boolean): void;
  stop(): void;
}
