import { createHash, randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Paths } from './paths.ts';

/* Blobs are files named by their SHA-256. Each is complete or absent, and stays while a stored round refers to it. */

type Home = Pick<Paths, 'blobs'>;
type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface Digest {
  hash: string;
  bytes: number;
}

export const blobPath = ({ blobs }: Home, hash: string): string => join(blobs, hash);
const draftPath = ({ blobs }: Home, draft: string): string => join(blobs, `draft-${draft}`);

/** The size of a piece of a file. As base64 it is well under the 1 MB that a message to the extension may have. */
const PIECE_BYTES = 384 * 1024;

/**
 * Reads a file in pieces that share one buffer, so each is valid only until the next. A stream's buffers would pile up
 * until garbage collection.
 */
export async function* readPieces(path: string): AsyncGenerator<Buffer> {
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

/** Writes part of a blob that arrives over several calls. A string is base64. Writing a part twice does no harm. */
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

/** Turns a draft into a blob. It is flushed to disk before any round can refer to it. */
export async function finishDraft(home: Home, draft: string): Promise<Digest> {
  const path = draftPath(home, draft);
  const digest = await digestOf(readPieces(path));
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

/** Removes the unused blobs that were written before `time`, and abandoned drafts. */
export async function sweepBlobs(home: Home, time: number, isUsed: (hash: string) => Promise<boolean>): Promise<void> {
  for (const name of await readdir(home.blobs).catch(() => [])) {
    if (await isUsed(name)) continue;
    const path = join(home.blobs, name);
    const written = (await stat(path).catch(() => undefined))?.mtimeMs ?? Infinity;
    if (written < time) await rm(path, { force: true, recursive: true });
  }
}
