import type { Client } from '../client/index.ts';
import type { Failure } from '../base/errors.ts';
import type { CommandName, OutputOf, ParsedInputOf, UpdateOf } from '../contract/index.ts';

export interface LocalCall<Update> {
  client: Client;
  signal: AbortSignal;
  update: (update: Update) => void;
}

/** The handler of a command that runs in the caller. One that checks things returns its findings and an `error`. */
export type LocalHandler<Name extends CommandName> = (
  input: ParsedInputOf<Name>,
  call: LocalCall<UpdateOf<Name>>,
) => Promise<OutputOf<Name> & { error?: Failure }>;
