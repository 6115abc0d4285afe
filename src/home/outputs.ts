import { existsSync, lstatSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** Whether writing to `path` could replace a file, a link or a folder's entry that was last changed before `before`. */
export function wouldReplace(path: string, before = Infinity): boolean {
  const isOld = (entry: string): boolean => (lstatSync(entry, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) < before;
  if (existsSync(path) && statSync(path).isDirectory())
    return readdirSync(path).some((name) => isOld(join(path, name)));
  return path !== '/dev/null' && isOld(path);
}

/** The file by which Excel or LibreOffice shows that it has this one open, if there is one. */
export function lockFileOf(path: string): string | undefined {
  const name = basename(path);
  return [`~$${name}`, `.~lock.${name}#`].map((lock) => join(dirname(path), lock)).find((lock) => existsSync(lock));
}
