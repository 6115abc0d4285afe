import { failureOf, SurfError } from '../base/errors.ts';
import { mintRoundId, nounAndId } from '../contract/ids.ts';
import type { InputOf, OutputOf } from '../contract/index.ts';
import type { DryRun } from '../contract/rounds/dry-run.ts';
import { assertPermitted } from '../home/access/index.ts';
import { attachFiles } from './attachments.ts';
import type { CallerContext, CommandContext } from './caller.ts';
import type { CallOptions } from './index.ts';
import { assertOutputs } from './paths.ts';
import { scanAttachments, type RoundInput } from './prepare.ts';

/** A request that is held up for longer than this is dropped, since its caller will have given up on it. */
const EXPIRY_MS = 60_000;

/** The two commands that send a prompt. */
export type Verb = 'ask' | 'follow';

/** Queues a round or a run. The caller chooses its `id`, so that the job can be named even when no reply comes. */
export async function queueJob<Name extends Verb | 'do'>(
  name: Name,
  request: InputOf<Name>,
  id: string,
  { client, signal }: CallerContext,
  options?: CallOptions<Name>,
): Promise<OutputOf<Name>> {
  try {
    return await client.call(name, request, { ...options, signal });
  } catch (error) {
    if (!signal?.aborted && !failureOf(error).details.mayHaveArrived) throw error;
    const code = signal?.aborted ? 'interrupted' : 'dispatch_unconfirmed';
    throw new SurfError(code, `${nounAndId(id)} may have been queued.`, { details: { id } });
  }
}

/** The second stage of asking: stores the attachments of a prepared input, and queues its round. */
export async function enqueue(
  verb: Verb,
  prepared: RoundInput,
  caller: CallerContext,
  options?: CallOptions<'ask'>,
): Promise<OutputOf<'ask'>> {
  const input = await attachFiles(prepared, caller);
  // A remote engine's clock may differ from this one. It drops a request by itself once its client has gone.
  const neverGivesUp = options?.persist || caller.client.isInEngine || caller.client.isRemote;
  const { request_id = mintRoundId(), expires_at = neverGivesUp ? undefined : Date.now() + EXPIRY_MS } = input;
  return queueJob(verb as 'ask', { ...input, request_id, expires_at }, request_id, caller, options);
}

/** What `enqueue` would have queued, for a prepared input with `dry_run`. */
export async function dryRun(verb: Verb, prepared: RoundInput, caller: CommandContext): Promise<DryRun> {
  const input = await attachFiles(prepared, caller);
  if (verb === 'ask') return caller.local.dryRun(input);
  return caller.client.call('follow.plan', input as InputOf<'follow'>, { signal: caller.signal });
}

/** Scans and stores the files that `sources` is to add. */
export async function prepareSources(input: InputOf<'sources'>, caller: CallerContext): Promise<InputOf<'sources'>> {
  await assertPermitted(caller.client.configuration, 'sources', input);
  await scanAttachments(input, caller);
  return attachFiles(input, caller);
}

/** Commands that queue a round with no prompt. Each returns the input of the `result` that collects it. */
export const queuePromptless = {
  async download(given: InputOf<'download'>, { client, signal, folder }: CallerContext): Promise<InputOf<'result'>> {
    const input = { ...given, output_dir: given.output_dir ?? (given.output ? undefined : folder) };
    assertOutputs(input);
    return { id: (await client.call('download', input, { signal })).id, wait: true, timeout: input.timeout };
  },

  async extract(given: InputOf<'extract'>, { client, signal }: CallerContext): Promise<InputOf<'result'>> {
    const { output, timeout, ...input } = given;
    assertOutputs({ output });
    return { id: (await client.call('extract', input, { signal })).id, wait: true, timeout, output };
  },

  async sources(given: InputOf<'sources'>, caller: CallerContext): Promise<InputOf<'result'>> {
    const { id } = await caller.client.call('sources', await prepareSources(given, caller), { signal: caller.signal });
    return { id, wait: true, timeout: given.timeout };
  },
};
