import { fstatSync } from 'node:fs';
import { exitCodes, failureOf, type Failure } from '../base/errors.ts';
import { commandFor } from '../contract/ids.ts';
import type { CommandName, InputOf, UpdateOf } from '../contract/index.ts';
import { changeLine } from '../contract/rounds/text.ts';
import { inert } from '../contract/text.ts';
import { MAX_OUTPUT_BYTES } from '../base/limits.ts';
import { withSurfJson } from '../home/surf-json.ts';
import { entriesCalled } from './catalogue.ts';
import { collect } from './collect.ts';
import { dashboard, login } from './dashboard.ts';
import { dispatch } from './dispatch.ts';
import { download, sources } from './project-files.ts';
import { assertWritable, readArgument } from './inputs.ts';
import type { Invocation } from './invocation.ts';
import { takePiped } from './piped.ts';
import { reportFailure } from './report-failure.ts';
import { STANDARD_STREAM } from './streams.ts';
import { print, printJson, say } from './terminal.ts';

type Input = Record<string, unknown>;
type Runner = (name: CommandName, input: Input, invocation: Invocation) => Promise<number>;

const show = (text: string): void => (text ? print(inert(text)) : undefined);

const inEngine: Runner = async (name, given, { client, json, interrupted: signal }) => {
  const { positionals, flags } = entryOf(name) ?? { positionals: [], flags: [] };
  const piped = [...positionals, ...flags].find(
    ({ field, fromStdin }) => fromStdin && given[field] === STANDARD_STREAM,
  );
  const typed = piped ? { ...given, [piped.field]: await readArgument() } : given;
  const input = await withSurfJson(
    flags.map(({ field }) => field),
    typed,
  );
  try {
    if (json) printJson(await client.call(name, input, { signal, onUpdate: printJson }));
    else show(await client.text(name, input, { signal, onUpdate: show }));
  } catch (error) {
    const { code, message, details } = failureOf(error);
    // Checks that failed are still listed.
    if (!json && typeof details.report === 'string') show(details.report);
    if (!input.soft_fail || signal.aborted || ['bad_usage', 'engine_unavailable', 'sandboxed'].includes(code))
      throw error;
    say(`Warning: [${code}] ${message}`);
  }
  return exitCodes.ok;
};

const inThisProcess: Runner = async (name, input, { client, json, interrupted }) => {
  const { runLocally, commandNamed } = await import('../local/index.ts');
  const command = commandNamed(name);
  const update = (value: unknown): void => (json ? printJson(value) : show(command.updateText?.(value) ?? ''));
  const call = { client, signal: interrupted, update };
  const { error, ...findings } = (await runLocally(name, input, call)) as { error?: Failure };
  // Checks that failed are still listed. As JSON they stand beside the error, in one value.
  if (Object.keys(findings).length > 0 && !(error && json)) {
    if (json) printJson(findings);
    else show(command.text(findings, command.input.parse(input)));
  }
  return error ? reportFailure(error, json, findings) : exitCodes.ok;
};

const watch: Runner = async (_, input, { client, json, interrupted }) => {
  const tell = (change: UpdateOf<'watch'>): void => (json ? printJson(change) : print(changeLine(change)));
  const told = new Map<string, number>();
  // After a reconnection the daemon tells a round's journal from the start.
  const tellOnce = (change: UpdateOf<'watch'>): void => {
    if (change.revision <= (told.get(change.id) ?? 0)) return;
    told.set(change.id, change.revision);
    tell(change);
  };
  await client.call('watch', input, { onUpdate: input.id ? tellOnce : tell, signal: interrupted, persist: true });
  return exitCodes.ok;
};

const backup: Runner = (name, input, invocation) => {
  assertWritable(input.file as string, 'file');
  return inEngine(name, input, invocation);
};

const rounds: Runner = (name, input, invocation) => {
  if (input.output_dir) assertWritable(input.output_dir as string, 'folder');
  return inEngine(name, input, invocation);
};

const extract: Runner = async (_, input, invocation) => {
  const { output, timeout, ...asked } = input as InputOf<'extract'>;
  if (output) assertWritable(output, 'file');
  const { id } = await invocation.client.call('extract', asked, { signal: invocation.interrupted });
  say(`Round ${id}`);
  return collect({ id, wait: true, timeout, output }, invocation);
};

/** `surf page.html > page.html` must not save half a page. */
const html: Runner = (name, input, invocation) =>
  inEngine(name, fstatSync(1).isFile() ? { max_bytes: MAX_OUTPUT_BYTES, ...input } : input, invocation);

const onRun: Runner = async (name, input, invocation) =>
  (await import('./workflows/index.ts')).runWorkflowCommand(name, input, invocation, (asked) =>
    takePiped(asked, invocation),
  );

const runners: { [Name in CommandName]?: Runner } = {
  ask: (_, input, invocation) => dispatch('ask', input as never, invocation),
  follow: (_, input, invocation) => dispatch('follow', input as never, invocation),
  result: (_, input, invocation) => collect(input as never, invocation),
  dashboard: (_name, _input, invocation) => dashboard(invocation),
  login: (_, input, invocation) => login(input as never, invocation),
  download: (_, input, invocation) => download(input, invocation),
  sources: (_, input, invocation) => sources(input as never, invocation),
  mcp: async (_, input, invocation) => (await import('../mcp/index.ts')).runMcp(input, invocation),
  'page.html': html,
  extract,
  watch,
  rounds,
  backup,
  do: onRun,
  use: onRun,
  resume: onRun,
  'workflow.result': onRun,
  'workflow.watch': onRun,
};

const entryOf = (name: string) => entriesCalled(name).find((entry) => entry.isOurs && entry.name === name);
export const isOurs = (name: string): name is CommandName => entryOf(name) !== undefined;

/** Runs one command, prints what it gives, and returns the exit code. */
export const run: Runner = async (given, typed, invocation) => {
  // A limit on the wait asks for one.
  const input = given === 'result' && typed.timeout !== undefined ? { wait: true, ...typed } : typed;
  const name = commandFor(given, input);
  const usual = entryOf(name)?.runsIn === 'caller' ? inThisProcess : inEngine;
  return (runners[name] ?? runners[given] ?? usual)(name, input, invocation);
};
