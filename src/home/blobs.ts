import { createHash, randomUUID } from 'node:crypto';
import { constants, createReadStream } from 'node:fs';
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

/** For bytes that arrive over several calls. A part that is written twice does no harm. */
export async function writeDraft(home: Home, draft: string, offset: number, part: Uint8Array): Promise<void> {
  await mkdir(home.blobs, { recursive: true, mode: 0o700 });
  const file = await open(draftPath(home, draft), constants.O_WRONLY | constants.O_CREAT, 0o600);
  try {
    for (let done = 0; done < part.length;)
      done += (await file.write(part, done, part.length - done, offset + done)).bytesWritten;
  } finally {
    await file.close();
  }
}

/** It is on the disk before any round can name it. */
export async function finishDraft(home: Home, draft: string): Promise<Digest> {
  const path = draftPath(home, draft);
  const digest = await digestOf(createReadStream(path));
  await flush(path);
  await rename(path, blobPath(home, digest.hash));
  await flush(home.blobs);
  return digest;
}

async function flush(path: string): Promise<void> {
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
