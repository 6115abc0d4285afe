import { fstatSync } from 'node:fs';
import { exitCodes } from '../base/error-codes.ts';
import { failureOf } from '../base/errors.ts';
import { MAX_OUTPUT_BYTES } from '../base/limits.ts';
import { prepareSources, queuePromptless } from '../client/enqueue.ts';
import { assertOutputs, STANDARD_STREAM } from '../client/paths.ts';
import { withImpliedWait } from '../client/wait.ts';
import { commandFor } from '../contract/ids.ts';
import type { CommandName, InputOf, UpdateOf } from '../contract/index.ts';
import { changeLine } from '../contract/rounds/text.ts';
import { inert } from '../contract/text.ts';
import { withSurfJson } from '../home/surf-json.ts';
import { localCommands } from '../local/commands.ts';
import { ask } from './ask.ts';
import { entriesCalled } from './catalogue.ts';
import { collect } from './collect.ts';
import { dashboard, login } from './dashboard-and-login.ts';
import type { Invocation } from './invocation.ts';
import { readText } from './piped-input.ts';
import { reportFailure, print, printJson, printResult, say } from './terminal.ts';

type Input = Record<string, unknown>;
type Runner = (name: CommandName, input: Input, invocation: Invocation) => Promise<number>;

const show = (text: string): void => (text ? print(inert(text)) : undefined);

const inEngine: Runner = async (name, given, { client, json, signal }) => {
  const { positionals, flags } = entryOf(name) ?? { positionals: [], flags: [] };
  const piped = [...positionals, ...flags].find(
    ({ field, fromStdin }) => fromStdin && given[field] === STANDARD_STREAM,
  );
  const typed = piped ? { ...given, [piped.field]: await readText() } : given;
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

const inThisProcess: Runner = async (name, input, { local, json }) => {
  const command = (await import('../local/index.ts')).commandNamed(name);
  const update = (value: unknown): void => (json ? printJson(value) : show(command.updateText?.(value) ?? ''));
  const { error, ...findings } = await local.run(name, input, update);
  // Checks that failed are still listed. As JSON they stand beside the error, in one value.
  if (Object.keys(findings).length > 0 && !(error && json)) {
    if (json) printJson(findings);
    else show(command.text(findings, command.input.parse(input)));
  }
  return error ? reportFailure(error, json, findings) : exitCodes.ok;
};

const watch: Runner = async (name, input, { client, json, signal }) => {
  const printed = new Map<string, number>();
  const textOf = name === 'workflow.watch' ? (await import('../contract/workflows/text.ts')).changeText : changeLine;
  const onUpdate = (change: UpdateOf<'watch'>): void => {
    // After a reconnection the daemon sends one job's journal again from its start.
    if (input.id && change.revision <= (printed.get(change.id) ?? 0)) return;
    if (input.id) printed.set(change.id, change.revision);
    printResult(json, change, textOf(change as never));
  };
  await client.call('watch', input, { onUpdate, signal, persist: true });
  return exitCodes.ok;
};

const withOutputsChecked: Runner = (name, input, invocation) => {
  assertOutputs({ output: input.file as string, output_dir: input.output_dir as string });
  return inEngine(name, input, invocation);
};

const extract: Runner = async (_, input, invocation) => {
  const job = await queuePromptless.extract(input as never, invocation);
  say(`Round ${job.id}`);
  return collect(job, invocation);
};

const sources: Runner = async (_, given, invocation) => {
  const input = given as InputOf<'sources'>;
  if (!input.dry_run) return collect(await queuePromptless.sources(input, invocation), invocation);
  const plan = await invocation.local.sourcesDryRun(await prepareSources(input, invocation));
  const files = plan.files.map(({ name, bytes }) => `${name} (${bytes} bytes)`);
  return printResult(invocation.json, plan, [`Nothing was added to ${plan.url}.`, ...files].join('\n'));
};

const mcp: Runner = async (_, input, invocation) => {
  const report = await (await import('../mcp/index.ts')).runMcp(input, invocation, localCommands);
  if (!report) return exitCodes.ok;
  const { json, text, notes, error } = report;
  if (!error || !invocation.json) printResult(invocation.json, json, text);
  for (const note of notes) say(note);
  return error ? reportFailure(error, invocation.json, json) : exitCodes.ok;
};

/** Raises the limit on output when stdout is a file, so that `surf page.html > page.html` does not save half a page. */
const html: Runner = (name, input, invocation) =>
  inEngine(name, fstatSync(1).isFile() ? { max_bytes: MAX_OUTPUT_BYTES, ...input } : input, invocation);

const listTabs: Runner = async (name, input, invocation) =>
  input.with_kde
    ? (await import('./tabs-with-kde.ts')).listTabsWithKde(input, invocation)
    : inEngine(name, input, invocation);

const setup: Runner = async (name, input, invocation) =>
  inThisProcess(name, await (await import('./setup.ts')).withSiteChosen(input, invocation), invocation);

const modelKeys: Runner = async (name, input, invocation) => {
  if (input.action !== 'set') return inThisProcess(name, input, invocation);
  const wanted = input.provider === 'cloudflare' ? ['account id', 'token'] : ['key'];
  return inThisProcess(
    name,
    { ...input, secret: await (await import('./secret-input.ts')).readSecrets(wanted) },
    invocation,
  );
};

const workflowCommand: Runner = async (name, input, invocation) =>
  (await import('./workflow-commands.ts')).runWorkflowCommand(name, input, invocation);

/** The commands that take more than one call, or work of the CLI's own. The rest use `inEngine` or `inThisProcess`. */
const runners: { [Name in CommandName]?: Runner } = {
  ask: (_, input, invocation) => ask('ask', input as never, invocation),
  follow: (_, input, invocation) => ask('follow', input as never, invocation),
  result: (_, input, invocation) => collect(input as never, invocation),
  'batch.result': async (_, input, invocation) =>
    (await import('./ask-batch.ts')).collectBatch(input as never, invocation),
  dashboard: (_, input, invocation) => dashboard(input, invocation),
  login: (_, input, invocation) => login(input as never, invocation),
  download: async (_, input, invocation) => collect(await queuePromptless.download(input, invocation), invocation),
  fetch: async (_, input, invocation) => (await import('./fetch.ts')).fetchCommand(input, invocation),
  'web.search': async (_, input, invocation) => (await import('./web-search.ts')).webSearch(input, invocation),
  'research.enrich-fetch': async (_, input, invocation) =>
    (await import('./web-search.ts')).enrichFetch(input as never, invocation),
  mcp,
  setup,
  'semantic.auth': modelKeys,
  'page.html': html,
  'tab.list': listTabs,
  extract,
  sources,
  watch,
  rounds: withOutputsChecked,
  backup: withOutputsChecked,
  do: workflowCommand,
  use: workflowCommand,
  resume: workflowCommand,
  'workflow.result': workflowCommand,
  'workflow.watch': watch,
};

const entryOf = (name: string) => entriesCalled(name).find((entry) => entry.isOurs && entry.name === name);
/** Whether this is one of surf's own commands, and not a compat command. */
export const isOurs = (name: string): name is CommandName => entryOf(name) !== undefined;

/** Runs one command, prints what it gives, and returns the exit code. */
export const run: Runner = async (given, typed, invocation) => {
  const input = given === 'result' ? withImpliedWait(typed as InputOf<'result'>) : typed;
  const name = commandFor(given, input);
  const usual = entryOf(name)?.runsIn === 'caller' ? inThisProcess : inEngine;
  return (runners[name] ?? runners[given] ?? usual)(name, input, invocation);
};
