import type { Host } from '../compat/spelling.ts';
import { exitCodes } from '../contract/errors.ts';
import { awaitOutcome, exitFor } from './collect.ts';
import { enqueue } from './dispatch.ts';
import { assertWritable, readPrompt } from './inputs.ts';
import type { Invocation } from './invocation.ts';
import { reportFailure } from './report.ts';
import { run } from './run.ts';
import { inert, print, printJson, say } from './terminal.ts';

/** Runs a command that is spelt as in another tool's manual. */
export async function runSpelt(name: string, input: unknown, invocation: Invocation): Promise<number> {
  const { json } = invocation;
  const host: Host = {
    ...invocation,
    run: (ours, given) => run(ours, given, invocation),
    async findings(ours, given) {
      const call = { client: invocation.client, signal: invocation.interrupted, update() {} };
      return (await import('../local/index.ts')).runLocally(ours, given, call) as never;
    },
    enqueue: (asked) => enqueue('ask', asked as never, invocation),
    wait: (awaited, onUpdate) => awaitOutcome(awaited, invocation, onUpdate),
    readPrompt,
    assertWritable,
    say,
    report(value, text, { error, round } = {}) {
      if (!json && text) print(inert(text));
      if (json && !error) printJson(value);
      if (!error) return exitCodes.ok;
      const exit = reportFailure(error, json, value);
      return round ? exitFor(round, exit) : exit;
    },
  };
  return (await import('../compat/index.ts')).runSpelling(name, input, host);
}
