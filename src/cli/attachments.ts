import type { InputOf } from '../contract/index.ts';
import { mintRoundId } from '../contract/prompt.ts';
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

/** The caller reads its own files and sends the bytes: in a sandbox, the engine sees other files than it does. */
export async function withFilesSent<Given extends Asked>(asked: Given, invocation: Invocation): Promise<Given> {
  if (!asked.file?.length) return asked;
  const { takeFiles } = await import('../home/input-files.ts');
  const keep = asked.dry_run
    ? (await import('../home/blobs.ts')).digestOf
    : (chunks: AsyncIterable<Buffer>) => send(chunks, invocation);
  const sent = await takeFiles(asked.file, keep);
  return { ...asked, file: undefined, attachments: [...(asked.attachments ?? []), ...sent] };
}
