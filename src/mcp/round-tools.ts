import { readFileSync, statSync } from 'node:fs';
import { z } from 'zod';
import { alreadyExists, failureOf, misuse } from '../base/errors.ts';
import { withSourcesChecked } from '../client/check-sources.ts';
import { contextSummary } from '../client/context-summary.ts';
import { dryRun, enqueue, type Verb } from '../client/enqueue.ts';
import { assertOutputs } from '../client/paths.ts';
import { prepare, type RoundInput } from '../client/prepare.ts';
import { awaitJob } from '../client/wait.ts';
import { parseDuration } from '../contract/duration.ts';
import { commands, type InputOf } from '../contract/index.ts';
import { resultTextOf } from '../contract/rounds/text.ts';
import { wouldReplace } from '../home/outputs.ts';
import { askBatch } from './ask-batch.ts';
import { leanJob } from './lean.ts';
import { threadTools } from './thread-tools.ts';
import { defineTool, existingOutput, type Tool, type ToolCall, type ToolResult } from './tool.ts';
import { workflowTools } from './workflow-tools.ts';

const LEAST_CHECK_MS = 5000;
const READS = { readOnlyHint: true, openWorldHint: false };
const SENDS = { destructiveHint: false, openWorldHint: true };

/** The fields for asking, listed so that a flag that only the CLI acts on is not taken and then ignored. */
const askFields = {
  provider: true,
  profile: true,
  model: true,
  effort: true,
  file: true,
  files: true,
  diff: true,
  staged: true,
  files_root: true,
  allow_file: true,
  allow_sensitive: true,
  with_page: true,
  session: true,
  page_tab: true,
  with_url: true,
  allow_private: true,
  schema: true,
  extract: true,
  output: true,
  output_image: true,
  download_dir: true,
  require_attachment: true,
  research: true,
  web_search: true,
  check_sources: true,
  github: true,
  code: true,
  key: true,
  again: true,
  label: true,
  deadline: true,
  timeout: true,
  detach: true,
  dry_run: true,
} as const;
const prompt = z.string().describe('What to ask. The site knows nothing of your task, and cannot open local paths');

const stillRunning = (id: string, checksSources = false): string =>
  `The round goes on. Call surf_result with the id ${id}${checksSources ? ' and check_sources' : ''} until it has ended, and do not ask again.`;

/** Waits for a round. An unfinished one is no error, since an agent that met an error would ask again. */
async function collect(input: InputOf<'result'>, { caller, timeLeft, onUpdate }: ToolCall): Promise<ToolResult> {
  const awaited = { ...input, wait: true, timeout: timeLeft(input.timeout) };
  const { error, ...round } = await awaitJob('result', awaited, caller, onUpdate);
  if (error?.code === 'not_finished')
    return { value: { ...round, next: stillRunning(input.id, input.check_sources) }, answerIn: 'response' };
  if (error) return { value: { ...round, error }, isError: true, answerIn: 'response' };
  // Sources that are not fetched in the time that is left are reported as unchecked.
  const checked = await withSourcesChecked(round, input, caller, Math.max(LEAST_CHECK_MS, parseDuration(timeLeft())));
  return { value: checked, answerIn: round.value_text === undefined ? 'response' : 'value', collects: round.id };
}

function holdsAnswer(path: string, answer: string): boolean {
  const expected = Buffer.from(`${answer}\n`);
  const stats = statSync(path, { throwIfNoEntry: false });
  return !!stats?.isFile() && stats.size === expected.length && readFileSync(path).equals(expected);
}

/** `collect`, with outputs. An existing `output` is left alone, and is an error unless it holds the answer. */
async function collectTo(input: InputOf<'result'>, call: ToolCall): Promise<ToolResult> {
  const { output, output_dir } = input;
  assertOutputs(input);
  if (output_dir && wouldReplace(output_dir)) throw alreadyExists(output_dir);
  if (!output || !wouldReplace(output)) return collect(input, call);
  const outcome = await collect({ ...input, output: undefined }, call);
  const text = resultTextOf(outcome.value);
  if (outcome.isError || text === undefined || holdsAnswer(output, text)) return outcome;
  return { ...outcome, value: { ...outcome.value, error: failureOf(alreadyExists(output)) }, isError: true };
}

async function ask(verb: Verb, given: RoundInput, call: ToolCall): Promise<ToolResult> {
  const { caller } = call;
  if (given.batch !== undefined) return askBatch(given, call, collect);
  const asked = await prepare(given, caller);
  if (asked.dry_run) {
    // The packed text would fill the agent's own context.
    const { prompt: _, message: __, ...plan } = await dryRun(verb, asked, caller);
    return { value: plan };
  }
  const taken_output = existingOutput(commands.ask, { ...asked });
  const round = await enqueue(verb, { ...asked, taken_output }, caller);
  const context_summary = asked.context && contextSummary(asked.context);
  if (asked.detach) return { value: { ...round, context_summary, next: stillRunning(round.id) } };
  const outcome = await collect({ id: round.id, timeout: asked.timeout, check_sources: asked.check_sources }, call);
  return { ...outcome, value: { ...outcome.value, attached: round.attached, context_summary } };
}

function inEngine(name: 'status' | 'rounds' | 'cancel' | 'recover', fields: Pick<Tool, 'input' | 'annotations'>) {
  return defineTool({
    name: `surf_${name}`,
    description: commands[name].summary.replace(', or all that match a filter', ''),
    ...fields,
    async run(input, { caller: { client, signal } }) {
      return { value: await client.call(name, input, { signal }), answerIn: 'response' };
    },
  });
}

const oneRound = commands.resend.input;

const jobTools: Tool[] = [
  defineTool({
    name: 'surf_ask',
    description:
      "Put a prompt to a chat site in the user's browser. It returns the answer or, if that takes longer, the id to " +
      'give to surf_result. Until you have the answer or an error, the same call finds the same round, and sends nothing.',
    input: commands.ask.input
      .pick({ ...askFields, url: true, quorum: true, judge: true, batch: true, retry_failed: true })
      .extend({ prompt }),
    annotations: SENDS,
    checksOwnOutputs: true,
    run: (input, call) => ask('ask', input, call),
  }),
  defineTool({
    name: 'surf_result',
    description: "Wait for a round's answer. If the reply has `next`, the round is still running: call this again.",
    input: commands.result.input.pick({
      id: true,
      timeout: true,
      extract: true,
      block: true,
      output: true,
      output_dir: true,
      check_sources: true,
    }),
    annotations: { destructiveHint: false, idempotentHint: true, openWorldHint: false },
    checksOwnOutputs: true,
    run: collectTo,
  }),
  defineTool({
    name: 'surf_follow',
    description: `${commands.follow.summary} Its other fields and its reply are those of surf_ask.`,
    undescribed: Object.keys(askFields),
    input: commands.follow.input.pick({ id: true, ...askFields }).extend({ prompt }),
    annotations: SENDS,
    checksOwnOutputs: true,
    run: (input, call) => ask('follow', input, call),
  }),
  inEngine('status', { input: commands.status.input, annotations: READS }),
  inEngine('rounds', {
    input: commands.rounds.input
      .pick({ state: true, label: true, text: true, search: true, since: true, before: true })
      .extend({ limit: z.int().min(1).max(50).default(10).describe('List at most this many') }),
    annotations: READS,
  }),
  inEngine('cancel', { input: oneRound, annotations: { destructiveHint: true, idempotentHint: true } }),
  inEngine('recover', { input: oneRound, annotations: SENDS }),
  ...threadTools,
  defineTool({
    name: 'surf_apply',
    description: commands.apply.summary,
    input: commands.apply.input,
    annotations: { destructiveHint: true, openWorldHint: false },
    async run(input, { caller, isRemote }) {
      if (isRemote && !input.directory)
        throw misuse('apply', 'Give `directory`: the engine does not share your folder.');
      return { value: await caller.local.run('apply', input) };
    },
  }),
  ...workflowTools(collect),
];

const sitesTool = defineTool({
  name: 'surf_sites',
  description:
    "List the chat sites and what each can do. Given `provider`, list the models and efforts of the user's account " +
    'there instead, which opens the site and sends nothing.',
  input: commands.models.input,
  annotations: { readOnlyHint: true, openWorldHint: true },
  async run(input, { caller: { client, signal } }) {
    const value = await (input.provider
      ? client.call('models', input, { signal })
      : client.call('providers', {}, { signal }));
    return { value };
  },
});

export const roundTools: Tool[] = [...jobTools.map((tool) => ({ ...tool, lean: leanJob })), sitesTool];
