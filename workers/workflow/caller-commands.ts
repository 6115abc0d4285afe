import type { Fields, Json } from '../../machines/workflow/plan.ts';
import { errorOf, type Failure } from '../../src/base/errors.ts';
import { prepareSources, queuePromptless } from '../../src/client/enqueue.ts';
import { withImpliedWait } from '../../src/client/wait.ts';
import type { CompatResult, Host } from '../../src/compat/compat-command.ts';
import { runCompatCommand } from '../../src/compat/index.ts';
import type { Command } from '../../src/contract/define.ts';
import { commands, type CommandName, type InputOf } from '../../src/contract/index.ts';

/** An output as a run stores it. An `error` beside it fails the step. */
function valueOf(output: object, error?: Failure): Json {
  if (error) throw errorOf(error);
  return JSON.parse(JSON.stringify(output)) as Json;
}

async function collect(job: InputOf<'result'>, host: Host): Promise<Json> {
  const round = await host.wait(job);
  if (!round.error) await host.client.markCollected(round.id!);
  return valueOf(round, round.error);
}

/** A command that only prints as it goes, as `logs` does, gives its updates as JSON Lines. */
async function runLocal(name: CommandName, input: object, { local }: Host): Promise<Json> {
  let lines = '';
  const output = await local.run(name, input, (update) => void (lines += `${JSON.stringify(update)}\n`));
  if (Object.keys(output).length === 0) return lines;
  // What such a command prints is the step's value, and its fields are the value's details.
  const command: Command = commands[name];
  const printed = command.printsContent === true && !output.error && { text: command.text(output, input as never) };
  return valueOf({ ...(output as object), ...printed }, output.error);
}

async function runOwn(name: CommandName, input: object, host: Host): Promise<Json> {
  const given = input as never;
  if (name === 'result') return collect(withImpliedWait(given), host);
  if (name === 'sources' && (input as InputOf<'sources'>).dry_run)
    return valueOf(await host.local.sourcesDryRun(await prepareSources(given, host)));
  if (name in queuePromptless)
    return collect(await queuePromptless[name as keyof typeof queuePromptless](given, host), host);
  if (commands[name].runsIn === 'caller') return runLocal(name, input, host);
  return (await host.client.call(name, given, { signal: host.signal })) as Json;
}

/** A step's value, from what a compat command returned. */
export async function compatValue(result: CompatResult, host: Host): Promise<Json> {
  if ('command' in result) return runOwn(result.command, result.input, host);
  if (result.collects) await host.client.markCollected(result.collects);
  return valueOf(result.value, result.error);
}

/** Takes a step that is more than one request to the engine: a local or compat command, or one that queues and waits. */
export async function runCallerCommand(name: string, input: Fields, host: Host): Promise<Json> {
  if (Object.hasOwn(commands, name)) return runOwn(name as CommandName, input, host);
  return compatValue(await runCompatCommand(name, input, host), host);
}
