import { readFile } from 'node:fs/promises';
import type { StoredFile } from '../../machines/round/stored-files.ts';
import { SurfError } from '../base/errors.ts';
import { inMegabytes, MAX_SHARED_FILE_BYTES } from '../base/limits.ts';
import { HOUR_MS } from '../base/time.ts';
import { blobPath, hasBlob, putBlob, sweepBlobs } from '../home/blobs.ts';
import { isBlobUsed, readSharedBlob, sweepSharedBlobs, writeSharedBlob } from '../store/blobs.ts';
import type { Services } from './services.ts';

type BlobServices = Pick<Services, 'paths' | 'store'>;

/** A file is stored before the round that names it, so a file that no round names is kept this long. */
const UNNAMED_GRACE_MS = HOUR_MS;

/** Copies one of this home's files to Redis, for another machine to fetch. */
export async function shareFile({ paths, store }: BlobServices, { name, hash, bytes }: StoredFile): Promise<void> {
  if (bytes > MAX_SHARED_FILE_BYTES) {
    const message = `${name} is larger than the ${inMegabytes(MAX_SHARED_FILE_BYTES)} that can pass between machines.`;
    throw new SurfError('file_too_large', message, { hint: 'Run the command on the machine that has the browser.' });
  }
  await writeSharedBlob(store, hash, await readFile(blobPath(paths, hash)));
}

/** A stored file's path in this home. It is fetched first if another machine shared it. Null if it is nowhere. */
export async function locateFile({ paths, store }: BlobServices, file: StoredFile): Promise<string | null> {
  if (await hasBlob(paths, file)) return blobPath(paths, file.hash);
  const shared = await readSharedBlob(store, file.hash);
  return shared && (await putBlob(paths, shared)).hash === file.hash ? blobPath(paths, file.hash) : null;
}

export async function sweepFiles({ paths, store }: BlobServices): Promise<void> {
  await sweepBlobs(paths, Date.now() - UNNAMED_GRACE_MS, (hash) => isBlobUsed(store, hash));
  await sweepSharedBlobs(store, UNNAMED_GRACE_MS);
}
