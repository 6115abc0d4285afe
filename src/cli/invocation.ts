import type { Client } from '../client/index.ts';

/** What every command runs with. */
export interface Invocation {
  client: Client;
  json: boolean;
  /** Aborts on Ctrl-C. */
  interrupted: AbortSignal;
  /** How the caller's manual spells `result`. */
  collector?: string;
}
