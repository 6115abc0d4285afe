export interface RenderOptions {
  /** A browser with no logins, the user's own, or one in which a person may act. */
  session: 'isolated' | 'user' | 'interactive';
  allowPrivate: boolean;
  timeoutMs: number;
  maxBytes: number;
  signal: AbortSignal;
}

/** A page after its scripts have run. */
export interface Rendered {
  finalUrl: string;
  status: number | null;
  /** By lower-case name. */
  headers: Record<string, string>;
  html: string;
  /** The JSON that the page fetched for itself. */
  jsonCalls: { url: string; body: string }[];
  humanActed: boolean;
}

/** Loads a page in a browser. This layer knows no browser, so its caller supplies one. */
export type Render = (url: string, options: RenderOptions) => Promise<Rendered>;
