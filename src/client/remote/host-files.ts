import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import type { Sender } from './send.ts';
import { download, unreadable } from './transfer.ts';

/** Copies a file that is written `remote:/…` to a folder that goes with this process, for what the client itself reads. */
export async function copyOfHostFile(path: string, client: Sender, signal?: AbortSignal): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), 'surf-input-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const copy = join(folder, posix.basename(path));
  const version = await download({ client, options: { signal } }, path, copy, { isPrivate: true });
  if (!version) throw unreadable(path, 'the host has no such file');
  return copy;
}
