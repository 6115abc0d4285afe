import { createHash, randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Paths } from './paths.ts';

/* Bytes by their SHA-256. One is whole or absent, and stays for as long as a stored round names it. */

type Home = Pick<Paths, 'blobs'>;
type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface Digest {
  hash: string;
  bytes: number;
}

export const blobPath = ({ blobs }: Home, hash: string): string => join(blobs, hash);
const draftPath = ({ blobs }: Home, draft: string): string => join(blobs, `draft-${draft}`);

/** As base64, a piece is well under the 1 MB that one message to the extension may have. */
const PIECE_BYTES = 384 * 1024;

/** Each piece is good only until the next is read: a stream's buffers would pile up until the collector came by. */
export async function* piecesOf(path: string): AsyncGenerator<Buffer> {
  const file = await open(path);
  try {
    const buffer = Buffer.allocUnsafe(PIECE_BYTES);
    for (let read; (read = (await file.read(buffer)).bytesRead) > 0;) yield buffer.subarray(0, read);
  } finally {
    await file.close();
  }
}

export async function digestOf(chunks: Chunks): Promise<Digest> {
  const hash = createHash('sha256');
  let bytes = 0;
  for await (const chunk of chunks) {
    hash.update(chunk);
    bytes += chunk.length;
  }
  return { hash: hash.digest('hex'), bytes };
}

export async function hasBlob(home: Home, { hash, bytes }: Digest): Promise<boolean> {
  return (await stat(blobPath(home, hash)).catch(() => undefined))?.size === bytes;
}

/** For bytes that arrive over several calls. A string is base64. A part that is written twice does no harm. */
export async function writeDraft(home: Home, draft: string, offset: number, part: Uint8Array | string): Promise<void> {
  await mkdir(home.blobs, { recursive: true, mode: 0o700 });
  const file = await open(draftPath(home, draft), constants.O_WRONLY | constants.O_CREAT, 0o600);
  try {
    const { bytesWritten } = await (typeof part === 'string'
      ? file.write(part, offset, 'base64')
      : file.write(part, 0, part.length, offset));
    if (bytesWritten < Buffer.byteLength(part, 'base64'))
      throw Object.assign(new Error('the disk is full'), { code: 'ENOSPC' });
  } finally {
    await file.close();
  }
}

/** It is on the disk before any round can name it. */
export async function finishDraft(home: Home, draft: string): Promise<Digest> {
  const path = draftPath(home, draft);
  const digest = await digestOf(piecesOf(path));
  await flush(path);
  await rename(path, blobPath(home, digest.hash));
  await flush(home.blobs);
  return digest;
}

export async function flush(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}

export async function putBlob(home: Home, content: Uint8Array | Chunks): Promise<Digest> {
  const draft = randomUUID();
  try {
    let offset = 0;
    await writeDraft(home, draft, 0, new Uint8Array());
    for await (const chunk of content instanceof Uint8Array ? [content] : content) {
      await writeDraft(home, draft, offset, chunk);
      offset += chunk.length;
    }
    return await finishDraft(home, draft);
  } finally {
    await rm(draftPath(home, draft), { force: true });
  }
}

/** Removes what was written before `time` and is not `isUsed`, abandoned drafts included. */
export async function sweepBlobs(home: Home, time: number, isUsed: (hash: string) => Promise<boolean>): Promise<void> {
  for (const name of await readdir(home.blobs).catch(() => [])) {
    if (await isUsed(name)) continue;
    const path = join(home.blobs, name);
    const written = (await stat(path).catch(() => undefined))?.mtimeMs ?? Infinity;
    if (written < time) await rm(path, { force: true, recursive: true });
  }
}
