import { isOnHost } from '../base/client-paths.ts';
import type { InputOf } from '../contract/index.ts';
import { mintRoundId } from '../contract/ids.ts';
import type { Digest } from '../home/blobs.ts';
import type { CallerContext } from './caller.ts';

type WithFiles = Pick<InputOf<'ask'>, 'file' | 'attachments' | 'dry_run'>;

const CHUNK_BYTES = 768 * 1024;

/** Stores a file's bytes in the engine. A dry run only hashes them. */
async function store(chunks: AsyncIterable<Buffer>, { dry_run }: WithFiles, caller: CallerContext): Promise<Digest> {
  if (dry_run) return (await import('../home/blobs.ts')).digestOf(chunks);
  const { client, signal } = caller;
  const draft = mintRoundId();
  let offset = 0;
  for await (const chunk of chunks) {
    await client.call('stash', { draft, offset, base64: chunk.toString('base64') }, { signal });
    offset += chunk.length;
  }
  return (await client.call('stash', { draft, offset }, { signal })).stored!;
}

/** Attaches a file that exists only in memory. */
export async function attachBytes<Input extends WithFiles>(
  input: Input,
  name: string,
  content: Buffer,
  caller: CallerContext,
): Promise<Input> {
  async function* chunks(): AsyncGenerator<Buffer> {
    for (let at = 0; at < content.length; at += CHUNK_BYTES) yield content.subarray(at, at + CHUNK_BYTES);
  }
  return { ...input, attachments: [...(input.attachments ?? []), { name, ...(await store(chunks(), input, caller)) }] };
}

/** Replaces `file` by stored attachments. The caller sends the bytes, since in a sandbox the engine sees other files. */
export async function attachFiles<Input extends WithFiles>(input: Input, caller: CallerContext): Promise<Input> {
  if (!input.file?.length) return input;
  const { readInputFiles } = await import('../home/input-files.ts');
  const onHost = input.file.filter(isOnHost);
  const own = input.file.filter((path) => !isOnHost(path));
  const stored = await readInputFiles(own, (chunks) => store(chunks, input, caller));
  return {
    ...input,
    file: onHost.length > 0 ? onHost : undefined,
    attachments: [...(input.attachments ?? []), ...stored],
  };
}
