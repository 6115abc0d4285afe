import type { CommandContext, Streams } from '../client/caller.ts';

/** What every command of the CLI runs with. Its `signal` aborts on Ctrl-C. */
export interface Invocation extends CommandContext {
  json: boolean;
  streams: Streams;
}
