import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import glob from 'fast-glob';

export const root = resolve(import.meta.dirname, '..');

export type Files = Map<string, string | Uint8Array>;

/** What a bundler made: each file by its path in `dist`, and the paths of the sources that it bundled. */
export interface Output {
  files: Files;
  sources: string[];
}

/** Replaces a file in one step: an engine may be running from this folder, and must never load half a file. */
function replaceFile(path: string, content: Buffer): void {
  if (existsSync(path) && readFileSync(path).equals(content)) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, content, { mode: content.toString('utf8', 0, 2) === '#!' ? 0o755 : 0o644 });
  renameSync(`${path}.new`, path);
}

/** Writes the files and removes those that are no longer built, since the folder is packed as it is. */
export function writeOutput(outdir: string, files: Files, keptFolders: string[]): void {
  for (const [name, content] of files) replaceFile(join(outdir, name), Buffer.from(content));
  for (const name of glob.sync('**', { cwd: outdir, ignore: keptFolders }))
    if (!files.has(name)) rmSync(join(outdir, name));
}
