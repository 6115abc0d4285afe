import type { Host } from '../compat/compat-command.ts';
import { exitCodes, type Failure } from '../base/errors.ts';
import { hostFor } from './host.ts';
import type { Invocation } from './invocation.ts';
import { reportFailure } from './report-failure.ts';
import { isOurs, run } from './run.ts';
import { say, setSilence } from './terminal.ts';

/** Runs a command that is spelt as in another tool's manual. */
export async function runSpelt(name: string, input: unknown, invocation: Invocation): Promise<number> {
  const { mannerOf, runSpelling } = await import('../compat/index.ts');
  setSilence(!!mannerOf(name, invocation.json)?.isSilent);
  const host: Host = {
    ...hostFor(invocation),
    run: (ours, given, collector) => run(ours, given, { ...invocation, collector }),
  };
  return runSpelling(name, input, host);
}

/** In the manner of the manual that the command's first word is from. */
export async function reportAs(word: string, failure: Failure, json: boolean): Promise<number> {
  const manner = isOurs(word) ? undefined : (await import('../compat/index.ts')).mannerOf(word, json);
  if (!manner) return reportFailure(failure, json);
  setSilence(false);
  say(manner.textOf(failure));
  return failure.code === 'interrupted' ? exitCodes.interrupted : manner.exit;
}
