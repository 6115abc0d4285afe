import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { messageOf, SurfError } from './errors.ts';

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** Turns a name that a site chose into a safe file name on any system: no folders, and not hidden. */
export function safeFileName(name: string): string {
  const plain = name
    .toWellFormed()
    .replaceAll(/[\p{C}/\\:*?"<>|]/gu, '_')
    .replace(/^[\s.-]+/, '_');
  // A name has at most 255 bytes, and its temporary file's is longer. The end is kept, since it has the extension.
  return (Buffer.byteLength(plain) > 200 ? `_${plain.slice(-60)}`.toWellFormed() : plain) || '_';
}

/** The path of a file that a receipt names. Whatever the name, it is in the receipt's folder or in its `artifacts`. */
export function receiptFilePath(folder: string, name: string): string {
  return join(folder, name.startsWith('artifacts/') ? 'artifacts' : '', basename(name));
}

/** Writes a file atomically. A device or pipe, such as /dev/null, is written to rather than replaced. */
export async function writeAtomically(file: string, content: string | Buffer, mode?: number): Promise<void> {
  const existing = await stat(file).catch(() => undefined);
  if (existing && !existing.isFile()) return writeFile(file, content);
  await mkdir(dirname(file), { recursive: true });
  await writeFileAtomic(file, content, { mode });
}

export async function reportingWriteErrors(
  path: string,
  id: string | undefined,
  write: () => Promise<unknown>,
): Promise<void> {
  await write().catch((error: unknown) => {
    throw new SurfError('output_unwritable', `${path} cannot be written: ${messageOf(error)}`, {
      cause: error,
      details: { id },
      hint: id && `Nothing is lost: surf result ${id}`,
    });
  });
}

/** Has `write` replace a file. What that held stays as `NAME.~N~`, as with `cp --backup`, unless it is unchanged. */
export async function keepingCopy<Result>(file: string, write: () => Promise<Result>): Promise<Result> {
  let number = 1;
  while (existsSync(`${file}.~${number}~`)) number++;
  const copy = `${file}.~${number}~`;
  await reportingWriteErrors(copy, undefined, () => copyFile(file, copy));
  try {
    return await write();
  } finally {
    if ((await readFile(copy)).equals(await readFile(file))) await rm(copy);
  }
}

/** Writes a file that only the user can read, since what a page showed may be private. */
export const writePrivately = (file: string, content: string | Buffer): Promise<void> =>
  reportingWriteErrors(file, undefined, () => writeAtomically(file, content, 0o600));

/** Files in the order of writing. A null text means that the file must not exist. */
export type FileSet = [path: string, text: string | null][];

/** Wraps the writing of each file of a set. It may skip the file. An answer's own files come with their `content`. */
export type EachFile = (path: string, write: () => Promise<unknown>, content?: string | Buffer) => Promise<unknown>;
export const everyFile: EachFile = (_, write) => write();

/** Writes a set of files in order, skipping those that are up to date. Returns the paths of those that now exist. */
export async function writeFileSet(files: FileSet, id?: string, each = everyFile): Promise<string[]> {
  for (const [path, text] of files) {
    const isFile = (await stat(path).catch(() => undefined))?.isFile();
    const write = async (): Promise<unknown> => {
      if (text === null) return isFile && rm(path, { force: true });
      if (!isFile || (await readFile(path, 'utf8').catch(() => null)) !== text) await writeAtomically(path, text);
    };
    await each(path, () => reportingWriteErrors(path, id, write));
  }
  return files.flatMap(([path, text]) => (text === null ? [] : path));
}

export function writeOutput(file: string, id: string | undefined, text: string): Promise<void> {
  return reportingWriteErrors(file, id, () => writeAtomically(file, `${text}\n`));
}
