import { exitCodes } from '../base/error-codes.ts';
import type { Failure } from '../base/errors.ts';
import type { Host } from '../compat/compat-command.ts';
import { inert } from '../contract/text.ts';
import { awaitRound, exitFor } from './collect.ts';
import type { Invocation } from './invocation.ts';
import { reportFailure, print, printJson, say, setSilence } from './terminal.ts';
import { isOurs, run } from './run.ts';

/** Runs a compat command, prints what it gives, and returns the exit code. */
export async function runCompat(name: string, input: unknown, invocation: Invocation): Promise<number> {
  const { client, json } = invocation;
  const { errorStyleOf, runCompatCommand } = await import('../compat/index.ts');
  setSilence(!!errorStyleOf(name, json)?.isSilent);
  const host: Host = { ...invocation, say, wait: (job, observe) => awaitRound(job, invocation, observe) };
  const result = await runCompatCommand(name, input, host);
  if ('command' in result)
    return run(result.command, result.input, { ...invocation, resultCommand: result.resultCommand });

  const { value, text, error, round, collects } = result;
  if (!json && text) print(inert(text));
  if (error) {
    const exit = reportFailure(error, json, value);
    return result.exit ?? (round ? exitFor(round, exit) : exit);
  }
  if (json) printJson(value);
  if (collects) await client.markCollected(collects);
  return exitCodes.ok;
}

/** Prints a failure in the style of the tool that the command's first word is from, and returns the exit code. */
export async function reportFailureAs(word: string, failure: Failure, json: boolean): Promise<number> {
  const style = isOurs(word) ? undefined : (await import('../compat/index.ts')).errorStyleOf(word, json);
  if (!style) return reportFailure(failure, json);
  setSilence(false);
  say(style.textOf(failure));
  return failure.code === 'interrupted' ? exitCodes.interrupted : style.exit;
}
