import type { Failure } from '../contract/errors.ts';
import { exitCodes } from '../contract/errors.ts';
import type { CommandName } from '../contract/index.ts';
import type { ChangeView } from '../contract/views.ts';
import { assertWritable } from './inputs.ts';
import { outputText, updateText } from './render.ts';
import { reportFailure } from './report.ts';
import { collect, dispatch, type Invocation } from './rounds.ts';
import { print, printJson } from './terminal.ts';

const runsLocally: CommandName[] = ['down', 'doctor', 'config', 'logs', 'verify', 'sim', 'demo'];

type Text = ((value: unknown) => string) | undefined;

/** After a reconnection the daemon tells a round's journal from the start. */
function withoutRepeats(tell: (change: ChangeView) => void): (change: ChangeView) => void {
  let revision = 0;
  return (change) => {
    if (change.revision > revision) tell(change);
    revision = Math.max(revision, change.revision);
  };
}

/** Runs one command, prints what it gives, and returns the exit code. */
export async function run(name: CommandName, input: Record<string, unknown>, invocation: Invocation): Promise<number> {
  const { client, json, interrupted: signal } = invocation;
  if (name === 'ask' || name === 'follow') return dispatch(name, input as never, invocation);
  if (name === 'result') return collect(input as never, invocation);
  if (name === 'backup') assertWritable(input.file as string, 'file');

  const lineOf = updateText[name] as Text;
  const tell = (update: unknown): void => (json ? printJson(update) : print(lineOf!(update)));
  const onUpdate = name === 'watch' && input.id ? withoutRepeats(tell) : tell;
  const output: unknown = runsLocally.includes(name)
    ? await (await import('../local/index.ts')).runLocally(name, input, { client, signal, update: tell })
    : await client.call(name, input, { onUpdate: onUpdate as never, signal, persist: name === 'watch' });

  // Checks that failed are still listed.
  const { error, ...findings } = output as { error?: Failure };
  const failed = runsLocally.includes(name) ? error : undefined;
  if (!json && !lineOf) print((outputText[name] as Text)!(output));
  if (failed) return reportFailure(failed, json, findings);
  if (json && (!lineOf || Object.keys(findings).length > 0)) printJson(output);
  return exitCodes.ok;
}
