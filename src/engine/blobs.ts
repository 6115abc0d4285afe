import { readFile } from 'node:fs/promises';
import type { StoredFile } from '../../machines/round/stored-files.ts';
import { SurfError } from '../base/errors.ts';
import { inMegabytes, MAX_SHARED_FILE_BYTES } from '../base/limits.ts';
import { HOUR_MS } from '../base/time.ts';
import { blobPath, hasBlob, putBlob, sweepBlobs } from '../home/blobs.ts';
import { isBlobUsed, readSharedBlob, sweepSharedBlobs, writeSharedBlob } from '../store/blobs.ts';
import type { Services } from './services.ts';

type Keeper = Pick<Services, 'paths' | 'store'>;

/** Bytes are stored before the round that names them is. */
const UNNAMED_GRACE_MS = HOUR_MS;

/** Lets another machine have a file of this home's, through Redis. */
export async function shareFile({ paths, store }: Keeper, { name, hash, bytes }: StoredFile): Promise<void> {
  if (bytes > MAX_SHARED_FILE_BYTES) {
    const message = `${name} is larger than the ${inMegabytes(MAX_SHARED_FILE_BYTES)} that can pass between machines.`;
    throw new SurfError('file_too_large', message, { hint: 'Run the command on the machine that has the browser.' });
  }
  await writeSharedBlob(store, hash, await readFile(blobPath(paths, hash)));
}

/** Where a stored file's bytes are in this home, once fetched if another machine shared them. Null if they are nowhere. */
export async function locateFile({ paths, store }: Keeper, file: StoredFile): Promise<string | null> {
  if (await hasBlob(paths, file)) return blobPath(paths, file.hash);
  const shared = await readSharedBlob(store, file.hash);
  return shared && (await putBlob(paths, shared)).hash === file.hash ? blobPath(paths, file.hash) : null;
}

export async function sweepFiles({ paths, store }: Keeper): Promise<void> {
  await sweepBlobs(paths, Date.now() - UNNAMED_GRACE_MS, (hash) => isBlobUsed(store, hash));
  await sweepSharedBlobs(store, UNNAMED_GRACE_MS);
}
