import type { ContextManifest, ContextOptions } from '../contract/rounds/context.ts';
import { misuse, SurfError } from '../base/errors.ts';
import type { InputOf } from '../contract/index.ts';
import { inMegabytes, MAX_PROMPT_BYTES } from '../base/limits.ts';
import { contextFlagsIn, normalizePrompt } from '../contract/rounds/prompt.ts';
import { assertNoSecrets } from '../base/secrets/check.ts';
import type { Piped } from '../client/pack/index.ts';
import { attachBytes } from './attachments.ts';
import type { Invocation } from './invocation.ts';
import { takePiped } from './piped.ts';
import { table } from '../contract/text.ts';

type Asked = InputOf<'follow'>;

const MAX_NAMED = 10;

async function pack(asked: Asked, options: ContextOptions, piped: Piped[], invocation: Invocation): Promise<Asked> {
  const { client, interrupted: signal } = invocation;
  const { with_page, page_tab: tab_id, session } = options;
  const { packContext } = await import('../client/pack/index.ts');
  const target = { tab_id, session, profile: asked.profile?.includes(',') ? undefined : asked.profile };
  const page = with_page || tab_id ? await client.call('tab.text', target, { signal }) : undefined;
  const { addition, bundle, manifest } = await packContext(options, { piped, page, signal });
  const prompt = `${asked.prompt}\n\n${addition}`;
  if (Buffer.byteLength(prompt) > MAX_PROMPT_BYTES)
    throw new SurfError('context_too_large', `As one message this passes ${inMegabytes(MAX_PROMPT_BYTES)}.`, {
      hint: 'Name fewer files, or let them go as an attachment.',
    });
  const packed = { ...asked, prompt: normalizePrompt(prompt), context: manifest };
  return bundle ? attachBytes(packed, bundle.name, bundle.content, invocation) : packed;
}

/** Puts what the context flags name, and what is piped in, in place of the flags. */
export async function withContext(given: Asked, invocation: Invocation): Promise<Asked> {
  await assertNoSecrets(given);
  const { piped, files } = await takePiped(given, invocation);
  const flags = contextFlagsIn(given);
  if (flags.length === 0 && piped.length === 0) return given;
  const options = (await import('../client/pack/index.ts')).parseOptions({ ...given, files });
  const asked = { ...given, ...Object.fromEntries(flags.map((flag) => [flag, undefined])) };
  if (options.copy && (!asked.dry_run || options.transport === 'upload'))
    throw misuse('ask', '--copy goes with --dry-run, and puts everything in the message.');
  if (options.session && !options.with_page) throw misuse('ask', '--session goes with --with-page.');
  if (files?.length || piped.length > 0 || options.repomix || options.with_page || options.page_tab)
    return pack(asked, options.copy ? { ...options, transport: 'inline' } : options, piped, invocation);
  if (options.transport || options.max_file_size) throw misuse('ask', 'There is no context: name some with --files.');
  return asked;
}

function listed(title: string, paths: string[]): string | false {
  const more = paths.length > MAX_NAMED ? `, and ${paths.length - MAX_NAMED} more` : '';
  return paths.length > 0 && `${title}: ${paths.slice(0, MAX_NAMED).join(', ')}${more}`;
}

export function contextSummary(manifest: ContextManifest): string {
  const { files, tokens, attachment, transform, skipped = [], piped_bytes, page } = manifest;
  const sensitive = files.filter((file) => file.sensitive).map(({ path }) => path);
  const parts = [
    `${files.length} ${files.length === 1 ? 'source' : 'sources'}${transform === 'repomix' ? ' through Repomix' : ''}`,
    `about ${tokens} tokens`,
    attachment ? `attached as ${attachment}` : 'inline',
  ];
  return [
    `Context: ${parts.join(', ')}.`,
    piped_bytes && `Piped in: ${piped_bytes} bytes`,
    page && `Page: ${page.title} (${page.url})`,
    listed('Sensitive', sensitive),
    listed(
      'Passed over',
      skipped.map(({ path, reason }) => `${path} (${reason === 'binary' ? reason : 'a secret'})`),
    ),
  ]
    .filter(Boolean)
    .join('\n');
}

/** The largest last, where a long list leaves them in sight. */
export function contextReport(manifest: ContextManifest): string {
  const rows = manifest.files
    .toSorted((one, other) => one.tokens - other.tokens)
    .map(({ tokens, bytes, path }) => [String(tokens), String(bytes), path]);
  return `${table([['TOKENS', 'BYTES', 'PATH'], ...rows])}\n${contextSummary(manifest)}`;
}
