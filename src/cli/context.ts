import type { ContextManifest, ContextOptions } from '../contract/context.ts';
import { misuse, SurfError } from '../contract/errors.ts';
import type { InputOf } from '../contract/index.ts';
import { inMegabytes, MAX_PROMPT_BYTES } from '../contract/limits.ts';
import { contextFlagsIn, normalizePrompt } from '../contract/prompt.ts';
import { assertNoSecrets } from '../home/secret-files.ts';
import { attachBytes } from './attachments.ts';
import type { Invocation } from './invocation.ts';
import { table } from './terminal.ts';

type Asked = InputOf<'follow'>;

async function pack(asked: Asked, options: ContextOptions, invocation: Invocation): Promise<Asked> {
  const { client, interrupted: signal } = invocation;
  const { with_page, page_tab: tab_id } = options;
  const { packContext } = await import('../local/pack/index.ts');
  const page = (with_page || tab_id) && (await client.call('tab.text', { tab_id, profile: asked.profile }, { signal }));
  const { addition, bundle, manifest } = await packContext(options, page || undefined, signal);
  const prompt = `${asked.prompt}\n\n${addition}`;
  if (Buffer.byteLength(prompt) > MAX_PROMPT_BYTES)
    throw new SurfError('context_too_large', `As one message this passes ${inMegabytes(MAX_PROMPT_BYTES)}.`, {
      hint: 'Name fewer files, or let them go as an attachment.',
    });
  const packed = { ...asked, prompt: normalizePrompt(prompt), context: manifest };
  return bundle ? attachBytes(packed, bundle.name, bundle.content, invocation) : packed;
}

/** Puts what the context flags name in place of the flags. */
export async function withContext(given: Asked, invocation: Invocation): Promise<Asked> {
  assertNoSecrets(given);
  const flags = contextFlagsIn(given);
  if (flags.length === 0) return given;
  const options = (await import('../local/pack/index.ts')).parseOptions(given);
  const asked = { ...given, ...Object.fromEntries(flags.map((flag) => [flag, undefined])) };
  if (options.copy && (!asked.dry_run || options.transport === 'upload'))
    throw misuse('ask', '--copy goes with --dry-run, and puts everything in the message.');
  if (options.files?.length || options.repomix || options.with_page || options.page_tab)
    return pack(asked, options.copy ? { ...options, transport: 'inline' } : options, invocation);
  if (options.transport || options.max_file_size) throw misuse('ask', 'There is no context: name some with --files.');
  return asked;
}

export function contextSummary({ files, tokens, attachment, transform }: ContextManifest): string {
  const sensitive = files.filter((file) => file.sensitive).map(({ path }) => path);
  const parts = [
    `${files.length} ${files.length === 1 ? 'source' : 'sources'}${transform === 'repomix' ? ' through Repomix' : ''}`,
    `about ${tokens} tokens`,
    attachment ? `attached as ${attachment}` : 'inline',
  ];
  return `Context: ${parts.join(', ')}.${sensitive.length > 0 ? ` Sensitive: ${sensitive.slice(0, 10).join(', ')}` : ''}`;
}

/** The largest last, where a long list leaves them in sight. */
export function contextReport(manifest: ContextManifest): string {
  const rows = manifest.files
    .toSorted((one, other) => one.tokens - other.tokens)
    .map(({ tokens, bytes, path }) => [String(tokens), String(bytes), path]);
  return `${table([['TOKENS', 'BYTES', 'PATH'], ...rows])}\n${contextSummary(manifest)}`;
}
