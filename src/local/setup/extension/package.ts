import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { extensionFiles, unpackedFolders } from '../../../home/extension.ts';
import { nodeScript } from '../../../home/node-path.ts';
import { distPath, type Paths } from '../../../home/paths.ts';
import { decodeText } from '../../../base/text.ts';

/** A JSON file's content. Undefined for a file that is missing or is not JSON. */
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

/** The manifest of the extension in this package. */
export const packaged = () => manifestIn(distPath('extension')) as { version_name: string; key: string };

/** Copies the extension and its host into the home. */
export function unpack(paths: Paths): void {
  const { host, launcher } = extensionFiles(paths);
  for (const folder of unpackedFolders(paths)) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    cpSync(distPath('extension'), folder, { recursive: true });
  }
  writeFileAtomic.sync(host, readFileSync(distPath('host.cjs')));
  writeFileAtomic.sync(launcher, nodeScript([host, paths.extensionSocket]), { mode: 0o700 });
}
