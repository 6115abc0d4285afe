import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { HOST_NAME } from '../contract/extension-protocol.ts';
import { extensionFiles, unpackedFolders } from './extension.ts';
import { nodeScript } from './node-path.ts';
import { distPath, type Paths } from './paths.ts';
import { decodeText } from '../base/text.ts';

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
export const packaged = () =>
  manifestIn(distPath('extension')) as { version: string; version_name: string; key: string; permissions: string[] };

/** Copies the extension to each folder from which a browser loads it. */
export function unpackExtension(paths: Paths): void {
  for (const folder of unpackedFolders(paths)) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    cpSync(distPath('extension'), folder, { recursive: true });
  }
}

/** Copies the native host into the home, with the script that starts it. */
export function unpackHost(paths: Paths): void {
  const { host, launcher } = extensionFiles(paths);
  mkdirSync(paths.extension, { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(host, readFileSync(distPath('host.cjs')));
  writeFileAtomic.sync(launcher, nodeScript([host, paths.extensionSocket]), { mode: 0o700 });
}

export function unpack(paths: Paths): void {
  unpackHost(paths);
  unpackExtension(paths);
}

export function writeJson(file: string, value: unknown): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileAtomic.sync(file, `${JSON.stringify(value, null, 2)}\n`);
}

export const manifestUnder = (dataFolder: string): string =>
  join(dataFolder, 'NativeMessagingHosts', `${HOST_NAME}.json`);

export const originOf = (extensionId: string): string => `chrome-extension://${extensionId}/`;

export const hostManifestOf = (host: string, extensionIds: string[]): object => ({
  name: HOST_NAME,
  description: 'Joins the surf extension to the surf engine.',
  type: 'stdio',
  path: host,
  allowed_origins: extensionIds.map(originOf),
});
