import { createHash } from 'node:crypto';
import { mkdir, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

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
