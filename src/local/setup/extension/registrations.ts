import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import { SurfError } from '../../../base/errors.ts';
import { browserNames, type BrowserName } from '../../../contract/setup/browser-names.ts';
import { dataFolderOf } from '../../../home/browsers.ts';
import { extensionFiles, isInstalled } from '../../../home/extension.ts';
import type { Paths } from '../../../home/paths.ts';
import { hostManifestOf, manifestUnder, readJson, writeJson } from '../../../home/extension-package.ts';

/** The paths of a browser's host manifests. `all` means those that have been run; a named one need not have been. */
export function manifestsFor(choice: BrowserName | 'all'): string[] {
  const folders = (choice === 'all' ? browserNames : [choice]).flatMap((name) => dataFolderOf(name) ?? []);
  return folders.filter((folder) => choice !== 'all' || existsSync(folder)).map(manifestUnder);
}

const hostManifest = z.object({ path: z.string(), allowed_origins: z.array(z.string()) });

/** A host manifest's content. Undefined if it is missing or damaged. */
export const readHostManifest = (file: string) => hostManifest.safeParse(readJson(file)).data;

/** The host manifests that this home has written. */
export function registered(paths: Paths): string[] {
  const { registrations } = extensionFiles(paths);
  const files = isInstalled(paths) ? z.array(z.string()).safeParse(readJson(registrations)).data : [];
  if (files) return files;
  throw new SurfError('bad_setting', `${registrations} is damaged.`, { hint: 'Remove it, then run: surf install' });
}

/** Writes these host manifests, and marks the extension as installed. */
export function register(paths: Paths, files: string[], extensionIds: string[]): void {
  const { launcher, registrations } = extensionFiles(paths);
  // The manifests of browsers whose folder has gone are forgotten.
  let listed = registered(paths).filter((file) => existsSync(dirname(dirname(file))));
  for (const file of files) {
    writeJson(file, hostManifestOf(launcher, extensionIds));
    listed = [...new Set([...listed, file])];
    writeJson(registrations, listed);
  }
  if (files.length === 0) writeJson(registrations, listed);
}
