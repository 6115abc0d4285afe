import { existsSync, lstatSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { FlagMeta } from '../contract/define.ts';

/** Paths that are only looked at, beside those that are declared `isRead`. */
const LOOKED_AT = ['files_root', 'allow_file', 'project_from', 'browser_oracle_from', 'dir', 'folder', 'input'];

/** Any other path counts as an output, so that a new command is guarded by default. */
export const isOutput = (field: string, { value, isRead }: FlagMeta): boolean =>
  (value === 'FILE' || value === 'DIR') && !isRead && !LOOKED_AT.includes(field);

/** Whether writing to `path` could replace a file, a link or a folder's entry that was last changed before `before`. */
export function isTaken(path: string, before = Infinity): boolean {
  const isOld = (entry: string): boolean => (lstatSync(entry, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) < before;
  if (existsSync(path) && statSync(path).isDirectory())
    return readdirSync(path).some((name) => isOld(join(path, name)));
  return path !== '/dev/null' && isOld(path);
}
