import { existsSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXTENSION_ID } from '../../../contract/extension-protocol.ts';
import { extensionFiles } from '../../../home/extension.ts';
import {
  hostManifestOf,
  manifestUnder,
  packaged,
  readJson,
  unpack,
  writeJson,
} from '../../../home/extension-package.ts';
import type { Paths } from '../../../home/paths.ts';
import type { Launch } from '../chrome.ts';
import { outputOf } from '../start-failure.ts';

/* A managed profile has its own copy of the extension and its host, so that `install` and `uninstall` leave it alone. */

const folderIn = (profileDir: string): string => join(profileDir, 'surf-extension');
const refusalFile = (profileDir: string): string => join(folderIn(profileDir), 'refused-by');

/** Turns on "Allow in Incognito", which `window.new --incognito` needs. */
function allowIncognito(profileDir: string): void {
  const file = join(profileDir, 'Default', 'Preferences');
  const preferences = (readJson(file) ?? {}) as { extensions?: { settings?: Record<string, { incognito?: boolean }> } };
  const own = (((preferences.extensions ??= {}).settings ??= {})[EXTENSION_ID] ??= {});
  if (own.incognito) return;
  own.incognito = true;
  writeJson(file, preferences);
}

/** Puts the extension into a profile that is not running, with a host that connects to `socket`. Returns the flags that load it. */
export function addExtension(profileDir: string, paths: Paths, socket: string): string[] {
  const own = { ...paths, extension: folderIn(profileDir), extensionSocket: socket };
  const { unpacked, launcher } = extensionFiles(own);
  unpack(own);
  const manifest = packaged();
  writeJson(join(unpacked, 'manifest.json'), {
    ...manifest,
    // Chrome goes on running the service worker that it has cached until the version changes.
    version: `${manifest.version}.${Number.parseInt(manifest.version_name.slice(-4), 16)}`,
    // For `emulate.geo`. In a person's own browser, the person grants a site its permissions.
    permissions: [...manifest.permissions, 'contentSettings'],
  });
  writeJson(manifestUnder(profileDir), hostManifestOf(launcher, [EXTENSION_ID]));
  allowIncognito(profileDir);
  return [
    `--load-extension=${unpacked}`,
    // No bar above the pages, whose ✕ would detach every round. A page can see neither the bar nor this flag.
    '--silent-debugger-extension-api',
    // Warnings, among which is the one that `saysItRefuses` looks for.
    '--enable-logging=stderr',
    '--log-level=1',
  ];
}

/** Whether the browser has said that it will not load the extension, as Google's own builds do since version 137. */
export const saysItRefuses = (profileDir: string): boolean =>
  outputOf(profileDir).includes('--load-extension is not allowed');

/** Names one version of a program, so that one that has been updated is tried again. */
const versionOf = (program: string): string => `${realpathSync(program)} ${statSync(program).mtimeMs}`;

export function rememberRefusal({ program, profileDir }: Launch): void {
  writeFileSync(refusalFile(profileDir), versionOf(program));
}

/** Whether this browser is known not to load the extension in this profile. */
export function hasRefused({ program, profileDir }: Pick<Launch, 'program' | 'profileDir'>): boolean {
  const file = refusalFile(profileDir);
  return existsSync(file) && readFileSync(file, 'utf8') === versionOf(program);
}
