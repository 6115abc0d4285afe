import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import type { FlagMeta } from '../contract/define.ts';

/** Paths that are only looked at, beside those that are declared `isRead`. */
const LOOKED_AT = ['files_root', 'allow_file', 'project_from', 'dir'];

/** Any other path counts as an output, so that a new command is guarded without a word. */
export const isOutput = (field: string, { value, isRead }: FlagMeta): boolean =>
  (value === 'FILE' || value === 'DIR') && !isRead && !LOOKED_AT.includes(field);

/** Whether writing there could replace something: it is a file or a link, or a folder that is not empty. */
export function isTaken(path: string): boolean {
  if (!existsSync(path)) return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  return statSync(path).isDirectory() ? readdirSync(path).length > 0 : path !== '/dev/null';
}

export function holdsAnswer(path: string, answer: string): boolean {
  const written = Buffer.from(`${answer}\n`);
  const stats = statSync(path, { throwIfNoEntry: false });
  return !!stats?.isFile() && stats.size === written.length && readFileSync(path).equals(written);
}
