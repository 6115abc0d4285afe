import { isOnHost } from '../base/client-paths.ts';
import { misuse, SurfError } from '../base/errors.ts';
import { inMegabytes, MAX_PROMPT_BYTES } from '../base/limits.ts';
import { assertNoSecretText } from '../base/secrets/check.ts';
import type { InputOf } from '../contract/index.ts';
import type { ContextOptions } from '../contract/rounds/context.ts';
import { contextFlagsIn, normalizePrompt } from '../contract/rounds/prompt.ts';
import { assertPermitted } from '../home/access/index.ts';
import { attachBytes } from './attachments.ts';
import { inProcessPacker, type CallerContext, type PromptSource } from './caller.ts';
import { checkNeedsAnswer } from './check-sources.ts';
import type { Piped } from './pack/index.ts';
import { assertOutputs, STANDARD_STREAM } from './paths.ts';
import { readPromptFile, sourceLimit } from './read-text.ts';

/** The input of `ask` or, with an `id`, of `follow`. */
export type RoundInput = InputOf<'ask'> & { id?: string };

/** A path at which the caller can read a file. One of a remote engine's machine is copied here first. */
export const readablePath = async (path: string, caller: CallerContext): Promise<string> =>
  caller.client.isRemote && isOnHost(path)
    ? (await import('./remote/host-files.ts')).copyOfHostFile(path, caller.client, caller.signal)
    : path;

/** The prompt, from its field, a file or a stream. */
export async function readPrompt(source: PromptSource, caller: CallerContext): Promise<string> {
  const streamed = await caller.streams?.readPrompt(source);
  if (streamed !== undefined) return streamed;
  const { prompt, input } = source;
  if (prompt !== undefined && input !== undefined) throw misuse('ask', 'Give the prompt or --input, not both.');
  if (input === undefined) return prompt ?? '';
  const text = await readPromptFile(await readablePath(input, caller));
  await assertNoSecretText(text, input, input, source);
  return text;
}

/** The input with the schema itself in place of its file's name. */
async function withSchemaRead(input: RoundInput, caller: CallerContext): Promise<RoundInput> {
  if (typeof input.schema !== 'string') return input;
  const { readSchemaFile } = await import('./read-schema.ts');
  return { ...input, schema: await readSchemaFile(await readablePath(input.schema, caller), input) };
}

/** Refuses an attachment that is or holds a secret, unless the caller has allowed it. */
export async function scanAttachments(
  input: Pick<RoundInput, 'file' | 'allow_file' | 'allow_sensitive'>,
  { packer = inProcessPacker }: CallerContext,
  hint?: string,
): Promise<void> {
  const { allow_file, allow_sensitive } = input;
  const file = input.file?.filter((path) => !isOnHost(path));
  if (file?.length) await packer.assertNoSecrets({ file, allow_file, allow_sensitive }, hint);
}

/** The context that comes from no file, and what is left of `files`. */
async function readPiped(
  input: RoundInput,
  { streams, textName: name = 'text' }: CallerContext,
): Promise<{ piped: Piped[]; files?: string[] }> {
  const { files, context_text: text, piped } = (await streams?.readContext(input)) ?? { ...input, piped: [] };
  if (typeof text !== 'string' || !text) return { files, piped };
  const { maxBytes, tooLarge } = sourceLimit(name, input.max_file_size, 'save it and upload it with --file.');
  if (Buffer.byteLength(text) > maxBytes) throw tooLarge();
  return { files, piped: [{ name, path: STANDARD_STREAM, text }, ...piped] };
}

async function pack(
  input: RoundInput,
  options: ContextOptions,
  piped: Piped[],
  caller: CallerContext,
): Promise<RoundInput> {
  const { client, signal, folder, packer = inProcessPacker } = caller;
  const { with_page, page_tab: tab_id, session, files_root = folder } = options;
  const target = { tab_id, session, profile: input.profile?.includes(',') ? undefined : input.profile };
  if ([files_root, ...(options.files ?? [])].some(isOnHost))
    throw misuse('ask', "--files packs this machine's files. Attach one of the host's with: --file remote:/PATH");
  const page = with_page || tab_id ? await client.call('tab.text', target, { signal }) : undefined;
  const fetched = options.with_url?.length ? await packer.fetchContext(options, caller) : undefined;
  const extras = { piped, page, fetched, signal };
  const { addition, bundle, manifest } = await packer.packContext({ ...options, files_root }, extras);
  const prompt = `${input.prompt}\n\n${addition}`;
  if (Buffer.byteLength(prompt) > MAX_PROMPT_BYTES)
    throw new SurfError('context_too_large', `As one message this passes ${inMegabytes(MAX_PROMPT_BYTES)}.`, {
      hint: 'Name fewer files, or let them go as an attachment.',
    });
  const stable_hash = fetched && (await import('./pack/index.ts')).stableHashOf(input.prompt!, options, manifest);
  const packed = { ...input, prompt: normalizePrompt(prompt), context: manifest, ...(stable_hash && { stable_hash }) };
  return bundle ? attachBytes(packed, bundle.name, bundle.content, caller) : packed;
}

/** Replaces the context fields by the context that they name. */
async function withContext(given: RoundInput, caller: CallerContext): Promise<RoundInput> {
  const { piped, files } = await readPiped(given, caller);
  const flags = contextFlagsIn(given);
  if (flags.length === 0 && piped.length === 0) return given;
  const options = (await import('./pack/index.ts')).parseOptions({ ...given, files });
  const input = { ...given, ...Object.fromEntries(flags.map((flag) => [flag, undefined])) };
  if (options.copy && (!input.dry_run || options.transport === 'upload'))
    throw misuse('ask', '--copy goes with --dry-run, and puts everything in the message.');
  if (options.session && !options.with_page) throw misuse('ask', '--session goes with --with-page.');
  const hasChange = options.diff || options.staged;
  if (hasChange && options.repomix) throw misuse('ask', '--repomix cannot go with --diff or --staged.');
  const hasPage = options.with_page || options.page_tab || options.with_url?.length;
  if (files?.length || piped.length > 0 || options.repomix || hasChange || hasPage)
    return pack(input, options.copy ? { ...options, transport: 'inline' } : options, piped, caller);
  if (options.transport || options.max_file_size) throw misuse('ask', 'There is no context: name some with --files.');
  return input;
}

/** The first stage of asking: refuses what needs no engine to refuse, reads the prompt, and packs its context. */
export async function prepare({ input, ...given }: RoundInput, caller: CallerContext): Promise<RoundInput> {
  await assertPermitted(caller.client.configuration, 'ask', { ...given, input });
  assertOutputs(given);
  if (given.check_sources && given.detach) throw checkNeedsAnswer('--detach');
  const prompt = normalizePrompt(await readPrompt({ ...given, input }, caller));
  // Beside a prompt, `input` can only be stdin, which is then context.
  const isContext = input !== undefined && given.prompt !== undefined && given.prompt !== STANDARD_STREAM;
  await scanAttachments(given, caller);
  const files = isContext ? [...(given.files ?? []), input] : given.files;
  return withContext(await withSchemaRead({ ...given, prompt, files }, caller), caller);
}
