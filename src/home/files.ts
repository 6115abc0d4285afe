import { createHash } from 'node:crypto';
import { mkdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { messageOf, SurfError } from '../contract/errors.ts';
import type { FileSet } from '../contract/formats.ts';

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** Whole or not at all. A device or pipe, such as /dev/null, is written to rather than replaced. */
export async function writeWhole(file: string, content: string | Buffer, mode?: number): Promise<void> {
  const existing = await stat(file).catch(() => undefined);
  if (existing && !existing.isFile()) return writeFile(file, content);
  await mkdir(dirname(file), { recursive: true });
  await writeFileAtomic(file, content, { mode });
}

export async function writing(path: string, id: string | undefined, write: () => Promise<unknown>): Promise<void> {
  await write().catch((error: unknown) => {
    throw new SurfError('output_unwritable', `${path} cannot be written: ${messageOf(error)}`, {
      details: { id },
      hint: id && `Nothing is lost: surf result ${id}`,
    });
  });
}

/** In order, sparing each file that is already as it should be. Returns the paths of those that are now there. */
export async function writeFileSet(files: FileSet, id?: string): Promise<string[]> {
  for (const [path, text] of files) {
    const isFile = (await stat(path).catch(() => undefined))?.isFile();
    await writing(path, id, async () => {
      if (text === null) return isFile && rm(path, { force: true });
      if (!isFile || (await readFile(path, 'utf8').catch(() => null)) !== text) await writeWhole(path, text);
    });
  }
  return files.flatMap(([path, text]) => (text === null ? [] : path));
}
