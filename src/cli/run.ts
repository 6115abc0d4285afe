import { fstatSync } from 'node:fs';
import { exitCodes, failureOf, type Failure } from '../base/errors.ts';
import { commandFor } from '../contract/ids.ts';
import type { CommandName, InputOf, UpdateOf } from '../contract/index.ts';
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
import { outputText, updateText } from './render.ts';
import { reportFailure } from './report-failure.ts';
import { STANDARD_STREAM } from './streams.ts';
import { inert, print, printJson, say } from './terminal.ts';

type Input = Record<string, unknown>;
type Runner = (name: CommandName, input: Input, invocation: Invocation) => Promise<number>;

/** Prints JSON, or else the command's text from `texts` if it has one there. */
function printer(texts: typeof outputText | typeof updateText, name: CommandName, json: boolean) {
  const textOf = texts[name] as ((value: unknown) => string) | undefined;
  return (value: unknown): void => (json ? printJson(value) : textOf && print(textOf(value)));
}

const inEngine: Runner = async (name, input, { client, json, interrupted }) => {
  printer(outputText, name, json)(await client.call(name, input, { signal: interrupted }));
  return exitCodes.ok;
};

/** For a command whose text the daemon renders. */
const rendered: Runner = async (name, given, { client, json, interrupted: signal }) => {
  const { positionals, flags } = entryOf(name)!;
  const piped = [...positionals, ...flags].find(
    ({ field, fromStdin }) => fromStdin && given[field] === STANDARD_STREAM,
  );
  const typed = piped ? { ...given, [piped.field]: await readArgument() } : given;
  const input = await withSurfJson(
    flags.map(({ field }) => field),
    typed,
  );
  const show = (text: string): void => (text ? print(inert(text)) : undefined);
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
  const { runLocally } = await import('../local/index.ts');
  const call = { client, signal: interrupted, update: printer(updateText, name, json) };
  const { error, ...findings } = (await runLocally(name, input, call)) as { error?: Failure };
  // Checks that failed are still listed. As JSON they stand beside the error, in one value.
  if (Object.keys(findings).length > 0 && !(error && json)) printer(outputText, name, json)(findings);
  return error ? reportFailure(error, json, findings) : exitCodes.ok;
};

const watch: Runner = async (name, input, { client, json, interrupted }) => {
  const tell = printer(updateText, name, json);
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
  rendered(name, fstatSync(1).isFile() ? { max_bytes: MAX_OUTPUT_BYTES, ...input } : input, invocation);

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
};

const entryOf = (name: string) => entriesCalled(name).find((entry) => entry.isOurs && entry.name === name);
export const isOurs = (name: string): name is CommandName => entryOf(name) !== undefined;

/** Runs one command, prints what it gives, and returns the exit code. */
export const run: Runner = async (given, typed, invocation) => {
  // A limit on the wait asks for one.
  const input = given === 'result' && typed.timeout !== undefined ? { wait: true, ...typed } : typed;
  const name = commandFor(given, input);
  if (/^(do|use|runs|resume|(workflow|playbook)\..*)$/.test(name))
    return (await import('./workflows/index.ts')).runWorkflowCommand(name, input, invocation, (asked) =>
      takePiped(asked, invocation),
    );
  const { isLocal, hasText } = entryOf(name) ?? {};
  const usual = isLocal ? inThisProcess : hasText ? rendered : inEngine;
  return (runners[name] ?? runners[given] ?? usual)(name, input, invocation);
};
