import { chmod, mkdir, open, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { causeOf, SurfError } from '../../base/errors.ts';
import { mintRoundId } from '../../contract/ids.ts';
import { assertTransferable, CHUNK_BYTES, type Transfers } from '../../contract/remote-protocol.ts';
import { resultOf, send, type RemoteCall } from './send.ts';

/** A client, and how it waits. */
export type Mover = Pick<RemoteCall, 'client' | 'options'>;

export async function transfer<Name extends keyof Transfers>(
  { client, options: { signal, persistUntil } }: Mover,
  name: Name,
  input: Transfers[Name][0],
): Promise<Transfers[Name][1]> {
  return resultOf(await send({ client, command: name as never, input, options: { signal, persistUntil } })) as never;
}

export const unreadable = (path: string, error: unknown): SurfError =>
  new SurfError('input_unreadable', `${path} cannot be read: ${causeOf(error)}.`);

/** Sends a file to `path` in the staging folder, a chunk at a time, and returns its version there. */
export async function upload(mover: Mover, from: string, path: string): Promise<string> {
  const file = await open(from).catch((error: unknown) => Promise.reject(unreadable(from, error)));
  try {
    const { size: bytes, mtimeMs } = await file.stat();
    const [draft, buffer] = [mintRoundId(), Buffer.allocUnsafe(CHUNK_BYTES)];
    for (let offset = 0; ;) {
      const { bytesRead } = await file.read(buffer, 0, CHUNK_BYTES, offset);
      const now = await file.stat();
      if (now.size !== bytes || now.mtimeMs !== mtimeMs || (bytesRead === 0 && offset < bytes))
        throw unreadable(from, 'it changed while it was being sent');
      const base64 = buffer.toString('base64', 0, bytesRead);
      const { version } = await transfer(mover, 'transfer.put', { path, draft, bytes, offset, base64 });
      if ((offset += bytesRead) >= bytes) return version;
    }
  } finally {
    await file.close();
  }
}

interface DownloadOptions {
  /** Only the user may read the file. */
  isPrivate: boolean;
  /** Changes a file that came in one chunk. */
  edit?: ((content: Buffer) => Buffer) | undefined;
}

/** Writes the host's file into `draft`. Undefined if it has gone, and `changed` if it changed on the way. */
async function fetchInto(
  mover: Mover,
  path: string,
  draft: string,
  { isPrivate, edit }: DownloadOptions,
): Promise<{ version: string } | 'changed' | undefined> {
  const file = await open(draft, 'w', isPrivate ? 0o600 : 0o666);
  try {
    for (let [offset, version] = [0, '']; ;) {
      const part = await transfer(mover, 'transfer.get', { path, offset });
      if (!part) return undefined;
      assertTransferable(path, part.bytes);
      if (offset > 0 && part.version !== version) return 'changed';
      const chunk = Buffer.from(part.base64, 'base64');
      const isWhole = chunk.length === part.bytes;
      await file.appendFile(isWhole && edit ? edit(chunk) : chunk);
      [offset, version] = [offset + chunk.length, part.version];
      if (offset < part.bytes && chunk.length === 0) return 'changed';
      if (offset >= part.bytes) return await file.sync().then(() => ({ version }));
    }
  } finally {
    await file.close();
  }
}

const MAX_ATTEMPTS = 3;

/** Brings a file from the host, whole or not at all. Returns its version, or undefined if the host no longer has it. */
export async function download(
  mover: Mover,
  path: string,
  named: string,
  options: DownloadOptions,
): Promise<string | undefined> {
  const to = await realpath(named).catch(() => named);
  const draft = join(dirname(to), `.surf-${mintRoundId()}`);
  try {
    await mkdir(dirname(to), { recursive: true });
    let fetched = await fetchInto(mover, path, draft, options);
    for (let attempts = 1; fetched === 'changed' && attempts < MAX_ATTEMPTS; attempts++)
      fetched = await fetchInto(mover, path, draft, options);
    if (fetched === 'changed') throw new Error('it keeps changing on the host');
    if (!fetched) return undefined;
    const replaced = await stat(to).catch(() => undefined);
    if (replaced && !replaced.isFile()) throw new Error('it is not a regular file');
    if (replaced && !options.isPrivate) await chmod(draft, replaced.mode);
    await rename(draft, to);
    return fetched.version;
  } catch (error) {
    if (error instanceof SurfError || mover.options.signal?.aborted) throw error;
    throw new SurfError('output_unwritable', `${named} cannot be written: ${causeOf(error)}.`, { cause: error });
  } finally {
    await rm(draft, { force: true }).catch(() => {});
  }
}
