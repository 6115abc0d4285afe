import { createReadStream, existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { isOnHost } from '../base/client-paths.ts';
import { misuse } from '../base/errors.ts';
import { mintRoundId } from '../contract/ids.ts';
import type { InputOf, OutputOf } from '../contract/index.ts';
import { normalizePrompt } from '../contract/rounds/prompt.ts';
import { assertPermitted } from '../home/access/index.ts';
import { attachBytes, attachFiles } from './attachments.ts';
import type { CallerContext } from './caller.ts';
import { checkNeedsAnswer } from './check-sources.ts';
import type { CallOptions } from './index.ts';
import { prepare, readPrompt, type RoundInput } from './prepare.ts';
import { batchLimit, readAll } from './read-text.ts';

type BatchInput = InputOf<'batch.ask'>;

/** The prompt with which the context is packed. What follows it then follows each row's own. */
const STAND_IN = '.';

/** An output in the context would change it with each answer, so that each rerun would ask every row anew. */
function assertOutputIsNoContext({ output, files_root }: RoundInput, { context }: RoundInput, folder = '.'): void {
  const packed = context?.files.find(({ path }) => resolve(files_root ?? folder, path) === output);
  if (packed)
    throw misuse('ask', `The batch's output is among its --files. Leave it out with: --files '!${packed.path}'`);
}

/** `prepare`, for a batch: reads its prompt, packs its context once, and stores its attachments. */
export async function prepareBatch(given: RoundInput, caller: CallerContext): Promise<BatchInput> {
  if (given.check_sources) throw checkNeedsAnswer('--batch');
  await assertPermitted(caller.client.configuration, 'ask', given);
  const { input, prompt: typed, allow_file, allow_sensitive } = given;
  const prompt = (typed ?? input) === undefined ? undefined : normalizePrompt(await readPrompt(given, caller));
  // Beside a prompt, `input` is context, which `prepare` reads.
  const packed = await prepare({ ...given, prompt: STAND_IN, input: typed === undefined ? undefined : input }, caller);
  assertOutputIsNoContext(given, packed, caller.folder);
  const packed_context = packed.prompt!.slice(STAND_IN.length) || undefined;
  return { ...(await attachFiles(packed, caller)), prompt, packed_context, allow_file, allow_sensitive };
}

/** The rows' file, for the engine. The caller sends its bytes, since in a sandbox the engine sees other files. */
export async function stashRows(path: string, caller: CallerContext, read?: Buffer): Promise<BatchInput['batch_file']> {
  const bytes = read ?? (await readAll(createReadStream(path), path, batchLimit(path)));
  const { attachments } = await attachBytes<Pick<BatchInput, 'attachments'>>({}, basename(path), bytes, caller);
  return attachments![0] as BatchInput['batch_file'];
}

/** Queues a prepared batch's rows. Each has a key, so the request may be repeated however it was cut off. */
export async function enqueueBatch(
  prepared: BatchInput,
  caller: CallerContext,
  options?: CallOptions<'batch.ask'>,
): Promise<OutputOf<'batch.ask'>> {
  const { client, signal } = caller;
  const { batch, output, request_id = mintRoundId() } = prepared;
  // A remote client sends whatever a path field names.
  const batch_file = prepared.batch_file ?? (client.isRemote ? undefined : await stashRows(batch!, caller));
  const existing_output = client.isRemote && output && !isOnHost(output) && existsSync(output) ? output : undefined;
  const request = { ...prepared, batch_file, existing_output, request_id };
  return client.call('batch.ask', request, { persist: true, ...options, signal });
}
