import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { shellWord } from '../../base/shell-quote.ts';
import { extensionFiles } from '../../home/extension.ts';
import { bundled, type Paths } from '../../home/paths.ts';
import { decodeText } from '../../base/text.ts';

/** Undefined for a file that is missing or is not JSON. */
export function readJson(file: string): unknown {
  try {
    return JSON.parse(decodeText(readFileSync(file), file));
  } catch {
    return undefined;
  }
}

export function manifestIn(folder: string): { version_name?: string; key?: string } {
  return readJson(join(folder, 'manifest.json')) ?? {};
}

/** The extension that came with this command. */
export const packaged = () => manifestIn(bundled('extension')) as { version_name: string; key: string };

/** Copies the extension and its host into the home. A browser's PATH is not a shell's, so Node is named in full. */
export function unpack(paths: Paths): void {
  const { unpacked, host, launcher } = extensionFiles(paths);
  mkdirSync(unpacked, { recursive: true, mode: 0o700 });
  cpSync(bundled('extension'), unpacked, { recursive: true });
  writeFileAtomic.sync(host, readFileSync(bundled('host.cjs')));
  const command = [process.execPath, host, paths.extensionSocket].map(shellWord).join(' ');
  writeFileAtomic.sync(launcher, `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o700 });
}
