import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { SurfError } from '../../../base/errors.ts';
import { HOST_NAME } from '../../../contract/extension-protocol.ts';
import { browserNames, type BrowserName } from '../../../contract/setup/browser.ts';
import { extensionFiles, isInstalled } from '../../../home/extension.ts';
import type { Paths } from '../../../home/paths.ts';
import { readJson } from './package.ts';
import writeFileAtomic from 'write-file-atomic';

const dataFolders: Record<BrowserName, { linux: string; darwin: string }> = {
  chrome: { linux: 'google-chrome', darwin: 'Google/Chrome' },
  chromium: { linux: 'chromium', darwin: 'Chromium' },
  brave: { linux: 'BraveSoftware/Brave-Browser', darwin: 'BraveSoftware/Brave-Browser' },
  edge: { linux: 'microsoft-edge', darwin: 'Microsoft Edge' },
};

/** Where a browser keeps its profiles, unless it is started with `--user-data-dir`. */
export function dataFolderOf(browser: BrowserName, platform = process.platform): string {
  return platform === 'darwin'
    ? join(homedir(), 'Library/Application Support', dataFolders[browser].darwin)
    : join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), dataFolders[browser].linux);
}

export const manifestUnder = (dataFolder: string): string =>
  join(dataFolder, 'NativeMessagingHosts', `${HOST_NAME}.json`);

/** The paths of a browser's host manifests. `all` means those that have been run; a named one need not have been. */
export function manifestsFor(choice: BrowserName | 'all'): string[] {
  const folders = choice === 'all' ? browserNames.map((name) => dataFolderOf(name)) : [dataFolderOf(choice)];
  return folders.filter((folder) => choice !== 'all' || existsSync(folder)).map(manifestUnder);
}

export const originOf = (extensionId: string): string => `chrome-extension://${extensionId}/`;

const hostManifest = z.object({ path: z.string(), allowed_origins: z.array(z.string()) });

/** A host manifest's content. Undefined if it is missing or damaged. */
export const readHostManifest = (file: string) => hostManifest.safeParse(readJson(file)).data;

function writeJson(file: string, value: unknown): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileAtomic.sync(file, `${JSON.stringify(value, null, 2)}\n`);
}

/** The host manifests that this home has written. */
export function registered(paths: Paths): string[] {
  const { registrations } = extensionFiles(paths);
  const files = isInstalled(paths) ? z.array(z.string()).safeParse(readJson(registrations)).data : [];
  if (files) return files;
  throw new SurfError('bad_setting', `${registrations} is damaged.`, { hint: 'Remove it, then run: surf install' });
}

export function register(paths: Paths, files: string[], extensionIds: string[]): void {
  const { launcher, registrations } = extensionFiles(paths);
  const manifest = {
    name: HOST_NAME,
    description: 'Joins the surf extension to the surf engine.',
    type: 'stdio',
    path: launcher,
    allowed_origins: extensionIds.map(originOf),
  };
  // The manifests of browsers whose folder has gone are forgotten.
  let listed = registered(paths).filter((file) => existsSync(dirname(dirname(file))));
  for (const file of files) {
    writeJson(file, manifest);
    listed = [...new Set([...listed, file])];
    writeJson(registrations, listed);
  }
}
