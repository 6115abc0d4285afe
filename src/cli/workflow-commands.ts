import { exitCodes } from '../base/errors.ts';
import { assertWritable, STANDARD_STREAM } from '../client/paths.ts';
import { awaitJob } from '../client/wait.ts';
import type { CommandName, InputOf, UpdateOf } from '../contract/index.ts';
import { inert, waitingText } from '../contract/text.ts';
import { changeText, runText, startText, stepLine } from '../contract/workflows/text.ts';
import type { RunChange } from '../contract/workflows/views.ts';
import type { Invocation } from './invocation.ts';
import { readText } from './piped-input.ts';
import { reportFailure } from './report-failure.ts';
import { isTerminal, print, printExact, printJson, say, showStatus } from './terminal.ts';
import { withStdinAsContext } from './workflow-stdin.ts';

type Input = Record<string, unknown>;

function show<Output>(text: (output: Output) => string, output: Output, { json }: Invocation): number {
  if (json) printJson(output);
  else print(inert(text(output)));
  return exitCodes.ok;
}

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
  const run = await awaitJob(
    'workflow.result',
    { ...input, patient: isTerminal(2) && isTerminal(0) },
    invocation,
    runProgressPrinter(),
  );
  if (isTerminal(2)) showStatus('');
  if (!json && run.response) printExact(run.response);
  if (json && !run.error) printJson(run);
  if (!run.error) return exitCodes.ok;
  const exit = reportFailure(run.error, json, run);
  // A failed run exits as a failure, even if its step's error would exit as bad usage or as a wait.
  return run.ended_at && exit !== exitCodes.wrongUrl ? exitCodes.failure : exit;
}

async function start(name: 'do' | 'use', input: InputOf<'do'>, invocation: Invocation): Promise<number> {
  const readsStdin = name === 'do' && input.stdin !== false && ![input.file, input.workflow].includes(STANDARD_STREAM);
  const { startRun } = await import('../workflows/index.ts');
  const started = await startRun(name, input, invocation, async (plan) =>
    readsStdin ? withStdinAsContext(plan, invocation.streams) : plan,
  );
  if (!('id' in started) || input.detach) {
    if ('id' in started && started.attached) say(`Attached to run ${started.id}, which is the same.`);
    return show(startText, started, invocation);
  }
  const { id, attached, state } = started;
  const again = input.key ? '' : ' For a new one, add --again.';
  say(attached ? `Attached to run ${id}, which is the same, and is ${state}.${again}` : `Run ${id}`);
  const tell_from = invocation.json || attached ? undefined : 0;
  return collect({ id, wait: true, timeout: input.timeout, tell_from }, invocation);
}

async function resume(given: InputOf<'resume'>, invocation: Invocation): Promise<number> {
  const input = given.input === STANDARD_STREAM ? { ...given, input: (await readText()).trimEnd() } : given;
  const run = await invocation.client.call('resume', input, { signal: invocation.signal });
  if (input.detach) return show(runText, run, invocation);
  return collect(
    { id: run.id, wait: true, timeout: input.timeout, tell_from: invocation.json ? undefined : run.revision },
    invocation,
  );
}

async function watch(input: InputOf<'workflow.watch'>, { client, json, signal }: Invocation): Promise<number> {
  let printed = 0;
  // After a reconnection the daemon tells the journal from the start.
  const onUpdate = (change: RunChange): void => {
    if (change.revision <= printed) return;
    printed = change.revision;
    if (json) printJson(change);
    else print(changeText(change));
  };
  await client.call('workflow.watch', input, { onUpdate, signal, persist: true });
  return exitCodes.ok;
}

/** Runs a command that starts or follows a run, prints what it gives, and returns the exit code. */
export async function runWorkflowCommand(name: CommandName, given: Input, invocation: Invocation): Promise<number> {
  const input = given as never;
  if (name === 'do' || name === 'use') return start(name, input, invocation);
  if (name === 'resume') return resume(input, invocation);
  if (name === 'workflow.result') return collect(input, invocation);
  return watch(input, invocation);
}
