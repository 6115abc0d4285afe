import type { InputOf } from '../contract/index.ts';
import { mintRoundId } from '../contract/rounds/prompt.ts';
import type { Digest } from '../home/blobs.ts';
import type { Invocation } from './invocation.ts';

type Asked = Pick<InputOf<'ask'>, 'file' | 'attachments' | 'dry_run'>;

async function send(chunks: AsyncIterable<Buffer>, { client, interrupted: signal }: Invocation): Promise<Digest> {
  const draft = mintRoundId();
  let offset = 0;
  for await (const chunk of chunks) {
    await client.call('stash', { draft, offset, base64: chunk.toString('base64') }, { signal });
    offset += chunk.length;
  }
  return (await client.call('stash', { draft, offset }, { signal })).stored!;
}

const PIECE_BYTES = 768 * 1024;

async function keeperFor({ dry_run }: Asked, invocation: Invocation) {
  if (dry_run) return (await import('../home/blobs.ts')).digestOf;
  return (chunks: AsyncIterable<Buffer>) => send(chunks, invocation);
}

/** Adds a file that exists only in this process. */
export async function attachBytes<Given extends Asked>(
  asked: Given,
  name: string,
  content: Buffer,
  invocation: Invocation,
): Promise<Given> {
  async function* pieces(): AsyncGenerator<Buffer> {
    for (let at = 0; at < content.length; at += PIECE_BYTES) yield content.subarray(at, at + PIECE_BYTES);
  }
  const keep = await keeperFor(asked, invocation);
  return { ...asked, attachments: [...(asked.attachments ?? []), { name, ...(await keep(pieces())) }] };
}

/** The caller reads its own files and sends the bytes: in a sandbox, the engine sees other files than it does. */
export async function withFilesSent<Given extends Asked>(asked: Given, invocation: Invocation): Promise<Given> {
  if (!asked.file?.length) return asked;
  const { takeFiles } = await import('../home/input-files.ts');
  const sent = await takeFiles(asked.file, await keeperFor(asked, invocation));
  return { ...asked, file: undefined, attachments: [...(asked.attachments ?? []), ...sent] };
}
