import type { Host } from '../compat/compat-command.ts';
import { exitCodes } from '../base/errors.ts';
import { awaitOutcome, exitFor } from './collect.ts';
import { enqueue, planOf, prepare } from './dispatch.ts';
import { assertWritable, readPrompt } from './inputs.ts';
import type { Invocation } from './invocation.ts';
import { reportFailure } from './report-failure.ts';
import { promptForStep, queueForStep } from './step.ts';
import { inert } from '../contract/text.ts';
import { print, printJson, say } from './terminal.ts';

/** All that a spelling is lent, but for the running of whole commands. */
export function hostFor(invocation: Invocation): Omit<Host, 'run'> {
  const { json } = invocation;
  return {
    ...invocation,
    async findings(ours, given) {
      const call = { client: invocation.client, signal: invocation.interrupted, update() {} };
      return (await import('../local/index.ts')).runLocally(ours, given, call) as never;
    },
    dispatch: (verb, asked) =>
      queueForStep(invocation, async (keyed) =>
        enqueue(verb, await prepare({ ...asked, ...keyed } as never, invocation), invocation),
      ),
    plan: async (asked) => planOf('ask', await prepare({ ...asked, dry_run: true } as never, invocation), invocation),
    wait: (awaited, onUpdate, isEnough) => awaitOutcome(awaited, invocation, onUpdate, isEnough),
    collected: (id) => invocation.client.markCollected(id),
    readPrompt: async (given) => (await promptForStep(invocation)) ?? readPrompt(given),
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
}
