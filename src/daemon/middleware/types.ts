import type { Command } from '../../contract/define.ts';
import type { Call } from '../../engine/services.ts';

/** A command on its way to its handler. `call.caller` says who asked for it. */
export interface CommandRequest {
  command: Command;
  /** The input as the caller gave it. */
  given: unknown;
  /** The input once checked, with its defaults. */
  input: Record<string, unknown>;
  call: Omit<Call<unknown>, 'run'>;
}

/** A member of the chain. It may refuse the request, pass a changed one to `next`, or act on the outcome. */
export type Middleware = (
  request: CommandRequest,
  next: (request: CommandRequest) => Promise<unknown>,
) => Promise<unknown>;
