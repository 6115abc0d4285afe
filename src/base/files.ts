import { createHash } from 'node:crypto';
import { mkdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { messageOf, SurfError } from './errors.ts';
import type { FileSet } from '../contract/rounds/file-formats.ts';

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** A name that the site chose, as one visible file's name on any system. */
export function safeName(name: string): string {
  const plain = name
    .toWellFormed()
    .replaceAll(/[\p{C}/\\:*?"<>|]/gu, '_')
    .replace(/^[\s.-]+/, '_');
  // A name has at most 255 bytes, and a temporary file's is longer. The end has the extension.
  return (Buffer.byteLength(plain) > 200 ? `_${plain.slice(-60)}`.toWellFormed() : plain) || '_';
}

/** Where a file that a receipt names is. Whatever the name, that is in the receipt's folder or in its `artifacts`. */
export function inReceiptFolder(folder: string, name: string): string {
  return join(folder, name.startsWith('artifacts/') ? 'artifacts' : '', basename(name));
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

/** For what a page has shown, which may be private. */
export const writePrivately = (file: string, content: string | Buffer): Promise<void> =>
  writing(file, undefined, () => writeWhole(file, content, 0o600));

/** Stands around the writing of each of several files, and may leave one out. */
export type EachFile = (path: string, write: () => Promise<unknown>) => Promise<unknown>;
export const everyFile: EachFile = (_, write) => write();

/** In order, sparing each file that is already as it should be. Returns the paths of those that are now there. */
export async function writeFileSet(files: FileSet, id?: string, each = everyFile): Promise<string[]> {
  for (const [path, text] of files) {
    const isFile = (await stat(path).catch(() => undefined))?.isFile();
    const write = async (): Promise<unknown> => {
      if (text === null) return isFile && rm(path, { force: true });
      if (!isFile || (await readFile(path, 'utf8').catch(() => null)) !== text) await writeWhole(path, text);
    };
    await each(path, () => writing(path, id, write));
  }
  return files.flatMap(([path, text]) => (text === null ? [] : path));
}

export function writeOutput(file: string, id: string | undefined, text: string): Promise<void> {
  return writing(file, id, () => writeWhole(file, `${text}\n`));
}
