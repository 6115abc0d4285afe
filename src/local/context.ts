import type { Client } from '../client/index.ts';
import type { Failure } from '../base/errors.ts';
import type { CommandName, OutputOf, ParsedInputOf, UpdateOf } from '../contract/index.ts';

export interface LocalCall<Update> {
  client: Client;
  signal: AbortSignal;
  update: (update: Update) => void;
}

/** A command that checks things returns its findings with the `error` that they add up to. */
export type LocalHandler<Name extends CommandName> = (
  input: ParsedInputOf<Name>,
  call: LocalCall<UpdateOf<Name>>,
) => Promise<OutputOf<Name> & { error?: Failure }>;
