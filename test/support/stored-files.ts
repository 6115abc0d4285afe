import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

/** The bytes of each file under these folders, by path. A running engine renames and removes files, so the read may start over. */
export function storedFiles(...folders: string[]): Map<string, Buffer> {
  const list = (folder: string) => readdirSync(folder, { recursive: true, withFileTypes: true });
  try {
    const files = folders.flatMap(list).filter((entry) => entry.isFile());
    return new Map(
      files.map(({ parentPath, name }) => join(parentPath, name)).map((file) => [file, readFileSync(file)]),
    );
  } catch (error) {
    const { code, path } = error as NodeJS.ErrnoException;
    if (code !== 'ENOENT' || folders.includes(path!)) throw error;
    return storedFiles(...folders);
  }
}

/** All those bytes as one text, to look for a secret in. */
export const storedText = (...folders: string[]): string =>
  Buffer.concat([...storedFiles(...folders).values()]).toString('latin1');

/** The files under these folders that hold one of the secrets, plain or encoded. */
export function filesHolding(secrets: string[], ...folders: string[]): string[] {
  const forms = secrets.flatMap((secret) => [secret, encodeURIComponent(secret), btoa(secret).replace(/=+$/, '')]);
  const files = [...storedFiles(...folders)];
  expect(files).not.toEqual([]);
  return files.filter(([, bytes]) => forms.some((form) => bytes.includes(form))).map(([file]) => file);
}
