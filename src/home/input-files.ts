import { accessSync, constants, statSync } from 'node:fs';
import { basename, isAbsolute } from 'node:path';
import type { StoredFile } from '../../machines/round/stored-files.ts';
import { assertAttachable, assertFewEnough } from '../contract/rounds/attachments.ts';
import { causeOf, SurfError } from '../base/errors.ts';
import { readPieces, type Digest } from './blobs.ts';

const unreadable = (path: string, error: unknown): SurfError =>
  new SurfError('input_unreadable', `${path} cannot be attached: ${causeOf(error)}.`);

function sizeOf(path: string): number {
  try {
    if (!isAbsolute(path)) throw new Error('expected the full path of a file');
    const found = statSync(path);
    if (found.isDirectory()) throw new Error('it is a folder; make an archive of it');
    if (!found.isFile()) throw new Error('it is not a regular file');
    accessSync(path, constants.R_OK);
    return found.size;
  } catch (error) {
    throw unreadable(path, error);
  }
}

async function* chunksOf(path: string): AsyncGenerator<Buffer> {
  let bytes = 0;
  try {
    for await (const chunk of readPieces(path)) {
      // The size is checked again, since the file may still be growing.
      assertAttachable(path, (bytes += chunk.length));
      yield chunk;
    }
  } catch (error) {
    throw error instanceof SurfError ? error : unreadable(path, error);
  }
}

/** Checks every file, and only then streams each to `keep`. A path that is given twice counts once. */
export async function readInputFiles(
  given: string[],
  keep: (chunks: AsyncIterable<Buffer>) => Promise<Digest>,
): Promise<StoredFile[]> {
  const paths = [...new Set(given)];
  assertFewEnough(paths.length);
  for (const path of paths) assertAttachable(path, sizeOf(path));
  const files: StoredFile[] = [];
  for (const path of paths) files.push({ name: basename(path), ...(await keep(chunksOf(path))) });
  return files;
}
