import { exitCodes } from '../base/error-codes.ts';
import { assertWritable, STANDARD_STREAM } from '../client/paths.ts';
import { awaitJob } from '../client/wait.ts';
import type { CommandName, InputOf, UpdateOf } from '../contract/index.ts';
import { waitingText } from '../contract/text.ts';
import { hasCorrection } from '../contract/workflows/correction.ts';
import { runText, startText, stepLine } from '../contract/workflows/text.ts';
import type { Invocation } from './invocation.ts';
import { readText } from './piped-input.ts';
import { reportFailure, isTerminal, printExact, printJson, printResult, say, showStatus } from './terminal.ts';
import { readInputs, withStdinAsContext } from './workflow-stdin.ts';

/** Prints each step as it ends, and whatever holds the run up, to stderr. */
function runProgressPrinter(): (update: UpdateOf<'workflow.result'>) => void {
  const printed = new Set<string>();
  const once = (key: string, line: string): void => {
    if (!printed.has(key)) say(line);
    printed.add(key);
  };
  return ({ ended, waiting, error, state, step }) => {
    for (const one of ended) once(`${one.number} ${one.at}`, stepLine(one));
    if (error && isTerminal(0) && isTerminal(2))
      once(JSON.stringify(error), `[${error.code}] ${error.message}\n${error.hint}`);
    else if (waiting && !(Date.parse(waiting.until ?? '') - Date.now() < 5000))
      once(waitingText(waiting), waitingText(waiting));
    if (isTerminal(2)) showStatus(`${state} · ${step}`);
  };
}

async function collect(input: InputOf<'workflow.result'>, invocation: Invocation): Promise<number> {
  const { json } = invocation;
  if (input.output) assertWritable(input.output, 'file');
  const patient = isTerminal(2) && isTerminal(0);
  const run = await awaitJob('workflow.result', { ...input, patient }, invocation, runProgressPrinter());
  if (isTerminal(2)) showStatus('');
  if (!json && run.response) printExact(run.response);
  if (json && !run.error) printJson(run);
  if (!run.error) return exitCodes.ok;
  const exit = reportFailure(run.error, json, run);
  // A failed run exits as a failure, even if its step's error would exit as bad usage or as a wait.
  return run.ended_at && exit !== exitCodes.wrongUrl ? exitCodes.failure : exit;
}

async function start(name: 'do' | 'use', given: InputOf<'do'>, invocation: Invocation): Promise<number> {
  const input = given.inputs_stdin ? { ...given, inputs: await readInputs(given) } : given;
  const readsStdin = name === 'do' && input.stdin !== false && ![input.file, input.workflow].includes(STANDARD_STREAM);
  const { startRun } = await import('../workflows/index.ts');
  const started = await startRun(name, input, invocation, async (plan) =>
    readsStdin ? withStdinAsContext(plan, invocation.streams) : plan,
  );
  if (!('id' in started) || input.detach) {
    if ('id' in started && started.attached) say(`Attached to run ${started.id}, which is the same.`);
    return printResult(invocation.json, started, startText(started));
  }
  const { id, attached, state } = started;
  const again = input.key ? '' : ' For a new one, add --again.';
  say(attached ? `Attached to run ${id}, which is the same, and is ${state}.${again}` : `Run ${id}`);
  const tell_from = invocation.json || attached ? undefined : 0;
  return collect({ id, wait: true, timeout: input.timeout, tell_from }, invocation);
}

async function resume(given: InputOf<'resume'>, invocation: Invocation): Promise<number> {
  const typed = given.input === STANDARD_STREAM ? { ...given, input: (await readText()).trimEnd() } : given;
  const input = hasCorrection(typed)
    ? await (await import('../workflows/index.ts')).withCorrectionCompiled(typed, invocation)
    : typed;
  const run = await invocation.client.call('resume', input, { signal: invocation.signal });
  if (input.detach) return printResult(invocation.json, run, runText(run));
  const tell_from = invocation.json ? undefined : run.revision;
  return collect({ id: run.id, wait: true, timeout: input.timeout, tell_from }, invocation);
}

/** Runs a command that starts, resumes or waits for a run, prints what it gives, and returns the exit code. */
export async function runWorkflowCommand(name: CommandName, given: object, invocation: Invocation): Promise<number> {
  const input = given as never;
  if (name === 'do' || name === 'use') return start(name, input, invocation);
  if (name === 'resume') return resume(input, invocation);
  return collect(input, invocation);
}
