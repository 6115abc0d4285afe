import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SurfError } from '../base/errors.ts';
import { inMegabytes, MAX_FILE_BYTES } from '../base/limits.ts';
import type { Parsed } from './parse-arguments.ts';
import { isStdin, isStream, nameOf, readBytes } from './streams.ts';

/** Saves a stream in a private folder that goes when the command ends. A site tells a file's type by its name. */
async function saveToTempFile(path: string, stem: string): Promise<string> {
  const tooLarge = (): SurfError =>
    new SurfError('file_too_large', `${nameOf(path)} is larger than the limit of ${inMegabytes(MAX_FILE_BYTES)}.`);
  const bytes = await readBytes(path, { maxBytes: MAX_FILE_BYTES, tooLarge, what: 'the file' });
  const folder = mkdtempSync(join(tmpdir(), 'surf-input-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const file = join(folder, `${stem}.${await (await import('../base/file-type.ts')).extensionOf(bytes)}`);
  writeFileSync(file, bytes);
  return file;
}

/** The input, with a real file in place of each `-` and `<(…)`, since the engine has none of this command's streams. */
export async function withStreamsSaved({ entry, input }: Parsed): Promise<Parsed['input']> {
  const saved = new Map<string, string>();
  const replaced = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(replaced) : (saved.get(value as string) ?? value);
  const fields = [...entry.positionals, ...entry.flags].filter(({ isRead }) => isRead).map(({ field }) => field);
  for (const path of fields.flatMap((field) => (input[field] as string | string[] | undefined) ?? []))
    if (isStream(path) && !saved.has(path))
      saved.set(path, await saveToTempFile(path, isStdin(path) ? 'stdin' : `input-${saved.size + 1}`));
  if (saved.size === 0) return input;
  const changed = [...fields, 'allow_file'].filter((field) => field in input);
  return { ...input, ...Object.fromEntries(changed.map((field) => [field, replaced(input[field])])) };
}
