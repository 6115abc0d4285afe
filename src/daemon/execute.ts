import { SurfError } from '../base/errors.ts';
import { handlers } from '../commands/index.ts';
import type { Command } from '../contract/define.ts';
import { idFieldsOf } from '../contract/describe.ts';
import { commandFor } from '../contract/ids.ts';
import { commands, type CommandName } from '../contract/index.ts';
import { parseInput } from '../contract/parse-input.ts';
import { withIds } from '../contract/references.ts';
import type { Call } from '../engine/services.ts';
import { middleware } from './middleware/index.ts';
import type { CommandRequest } from './middleware/types.ts';

/** The part of a call that is the same for every caller of this daemon. */
export type Daemon = Omit<Call, 'caller' | 'signal' | 'update' | 'warn' | 'run'>;

function runHandler({ command, input, call }: CommandRequest): Promise<unknown> {
  const handler = handlers[command.name as keyof typeof handlers] as (
    input: unknown,
    call: Call<unknown>,
  ) => Promise<unknown>;
  const run: Call['run'] = (name, given, options) =>
    execute(name, given, { ...call, ...options, update() {} }) as Promise<never>;
  return handler(input, { ...call, run });
}

const chain = middleware.reduceRight<typeof runHandler>(
  (next, member) => (request) => member(request, next),
  runHandler,
);

/**
 * Runs one command through the middleware and its handler. Every interface to the daemon ends here. `onParsed` is told
 * first which command is meant, since that can depend on what a reference such as `last` names.
 */
export async function execute(
  asked: string,
  typed: unknown,
  call: CommandRequest['call'],
  onParsed?: (request: CommandRequest) => void,
): Promise<unknown> {
  call.store.home.exitIfRemoved();
  const declared = Object.hasOwn(handlers, asked) ? idFieldsOf(commands[asked as CommandName]) : [];
  const given = await withIds(typed as object, declared, (reference) => execute('resolve', reference, call) as never);
  const name = commandFor(asked as CommandName, given);
  if (!Object.hasOwn(handlers, name)) throw new SurfError('bad_usage', `The engine has no command "${name}".`);
  const command: Command = commands[name];
  const request = { command, given, input: parseInput({ ...command, name: asked }, given), call };
  onParsed?.(request);
  return chain(request);
}
