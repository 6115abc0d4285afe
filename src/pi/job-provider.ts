import { z } from 'zod';
import { failureOf, SurfError, type Failure } from '../base/errors.ts';
import { sha256 } from '../base/files.ts';
import { enqueue, type Verb } from '../client/enqueue.ts';
import { inHelperProcess } from '../client/helper-process.ts';
import { Client } from '../client/index.ts';
import { withAbsolutePaths } from '../client/paths.ts';
import { prepare, type RoundInput } from '../client/prepare.ts';
import { commands } from '../contract/index.ts';
import type { RoundView } from '../contract/rounds/views.ts';
import { longReplyFile, saveLongReply } from '../home/long-replies.ts';
import { loadConfiguration } from '../home/settings.ts';

/* The external-job provider `surf-oracle` of pi-subagents: each of its jobs is a round. */

interface StartInput {
  prompt: string;
  cwd: string;
  runId: string;
  stepIndex: number;
  options?: unknown;
}

/** pi-subagents refuses other keys, nulls, and texts that are empty, untrimmed or too long. */
interface JobHandle {
  providerJobId: string;
  state: 'queued' | 'running' | 'completed' | 'failed' | 'stopped';
  conversationUrl?: string | undefined;
  failureCode?: string;
  failureMessage?: string;
  output?: string | undefined;
  artifactPath?: string;
}

const NAME = 'surf-oracle';
const REGISTRY = Symbol.for('pi-subagents.external-job-providers.v1');
const MAX_MESSAGE_CHARS = 4096;
const OUTAGES = ['engine_unavailable', 'redis_unavailable', 'remote_unreachable', 'handshake_timeout', 'remote_busy'];
const MAX_OUTPUT_CHARS = 2 ** 20;

const paths = z.union([z.string().transform((one) => [one]), z.array(z.string())]).optional();
const optionsSchema = z
  .strictObject(commands.ask.input.pick({ provider: true, profile: true, model: true, effort: true }).shape)
  .extend({ file: paths, files: paths, github: z.boolean().optional() });

const newClient = async (): Promise<Client> => new Client(await loadConfiguration());

/** A round that waits for a person is `running`. Pi's `blocked` is final, and the answer would never reach it. */
function stateOf({ state }: RoundView): JobHandle['state'] {
  if (state === 'captured') return 'completed';
  if (state === 'cancelled') return 'stopped';
  return state === 'failed' || state === 'queued' ? state : 'running';
}

const troubleOf = ({ code, message, hint }: Pick<Failure, 'code' | 'message' | 'hint'>) => ({
  failureCode: code,
  failureMessage: `${message} ${hint}`.replaceAll('\0', '').slice(0, MAX_MESSAGE_CHARS).trim(),
});

/** `id` stays the job's even if `round` is the one that continues its cut-off answer. */
const handleOf = (id: string, round: RoundView): JobHandle => ({
  providerJobId: id,
  state: stateOf(round),
  conversationUrl: round.conversation_url ?? undefined,
  ...(round.error && round.error.code !== 'not_finished' && troubleOf(round.error)),
});

/** Queues a round under a key made of `request`, so that a request that Pi repeats finds the same round. */
async function queue(verb: Verb, job: StartInput, request: string, id?: string): Promise<JobHandle> {
  const { data: options, error } = optionsSchema.safeParse(job.options ?? {});
  if (!options) throw new SurfError('bad_usage', `The agent's runner.options: ${z.prettifyError(error)}`);
  const client = await newClient();
  const signal = new AbortController().signal;
  const caller = { client, folder: job.cwd, ...inHelperProcess(client.configuration, job.cwd, signal) };
  const asked = { ...options, prompt: job.prompt, key: `pi-${sha256(request).slice(0, 32)}`, id } as RoundInput;
  const prepared = await prepare(
    withAbsolutePaths(asked, [{ field: 'file' }], job.cwd, { hasSides: client.isRemote }),
    caller,
  );
  const { id: providerJobId } = await enqueue(verb, prepared, caller, { persist: true });
  return status(providerJobId);
}

/** An outage of the engine is no failure of the job, which Pi would give up for good. */
async function status(id: string): Promise<JobHandle> {
  try {
    return handleOf(id, await (await newClient()).call('result', { id }));
  } catch (error) {
    const failure = failureOf(error);
    if (!OUTAGES.includes(failure.code)) throw error;
    return { providerJobId: id, state: 'running', ...troubleOf(failure) };
  }
}

/** The answer, which is a file if Pi cannot take it whole. */
async function result(id: string): Promise<JobHandle> {
  const client = await newClient();
  const round = await client.call('result', { id }, { persist: true });
  if (round.response === undefined) return handleOf(id, round);
  const text = round.response.trim();
  const answer =
    text.length > MAX_OUTPUT_CHARS || text.includes('\0')
      ? { artifactPath: longReplyFile(client.paths, await saveLongReply(client.paths, text, { job: id })) }
      : { output: text || undefined };
  await client.markCollected(id);
  return { ...handleOf(id, round), ...answer };
}

const provider = {
  name: NAME,
  start: (job: StartInput) => queue('ask', job, `${job.runId} ${job.stepIndex} ${job.prompt}`),
  followUp: (job: StartInput & { requestId: string; parentProviderJobId: string }) =>
    queue('follow', job, `${job.parentProviderJobId} ${job.requestId}`, job.parentProviderJobId),
  status,
  reattach: status,
  result,
};

/** Adds the provider to the registry that pi-subagents reads, whichever loads first. Returns what removes it. */
export function registerJobProvider(): () => void {
  const globals = globalThis as { [REGISTRY]?: { version: number; providers: Map<string, object> } };
  const { providers } = (globals[REGISTRY] ??= { version: 1, providers: new Map() });
  providers.set(NAME, provider);
  return () => {
    if (providers.get(NAME) === provider) providers.delete(NAME);
  };
}
