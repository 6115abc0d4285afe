import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { copyFile, mkdir, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, parse } from 'node:path';
import { safeFileName } from './files.ts';

const hasCode = (error: unknown, code: string): boolean => (error as NodeJS.ErrnoException).code === code;

/** Moves a file, even to another disk, and replaces `to` whole or not at all. A device is written to. */
export async function moveFile(from: string, to: string): Promise<void> {
  const target = await realpath(to).catch(() => to);
  if ((await stat(target).catch(() => undefined))?.isFile() === false) {
    await writeFile(target, createReadStream(from));
    return rm(from);
  }
  await mkdir(dirname(target), { recursive: true });
  await rename(from, target).catch(async (error: unknown) => {
    if (!hasCode(error, 'EXDEV')) throw error;
    const copy = join(dirname(target), `.${randomUUID()}`);
    await copyFile(from, copy)
      .then(() => rename(copy, target))
      .finally(() => rm(copy, { force: true }));
    await rm(from);
  });
}

/** Moves a file into a folder, under an untrusted name. A taken name gets a number, as in a browser. Returns the path. */
export async function moveIntoFolder(from: string, folder: string, wantedName: string): Promise<string> {
  await mkdir(folder, { recursive: true });
  if ((await realpath(folder)) === (await realpath(dirname(from)))) return from;
  const { name, ext } = parse(safeFileName(wantedName));
  for (let copy = 0; ; copy++) {
    const path = join(folder, `${name}${copy > 0 ? ` (${copy})` : ''}${ext}`);
    try {
      // This reserves the name, and fails for a link too.
      await writeFile(path, '', { flag: 'wx' });
    } catch (error) {
      if (hasCode(error, 'EEXIST')) continue;
      throw error;
    }
    await moveFile(from, path).catch((error: unknown) => rm(path).then(() => Promise.reject(error)));
    return path;
  }
}
