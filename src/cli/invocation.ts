import type { Client } from '../client/index.ts';

/** What every command runs with. */
export interface Invocation {
  client: Client;
  json: boolean;
  /** Aborts on Ctrl-C. */
  interrupted: AbortSignal;
  /** Whether stdin is the caller's input. Over MCP it is the connection, and a `-` is only a dash. */
  hasStreams?: boolean;
  /** How the caller's manual spells `result`. */
  collector?: string;
}
