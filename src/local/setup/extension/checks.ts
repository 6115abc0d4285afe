import { spawnSync } from 'node:child_process';
import { SurfError } from '../../../base/errors.ts';
import { EXTENSION_ID } from '../../../contract/extension-protocol.ts';
import type { BrowserName } from '../../../contract/setup/browser-names.ts';
import { extensionFiles, folderToLoad, unpackedFolders, windowsInstall } from '../../../home/extension.ts';
import type { Paths } from '../../../home/paths.ts';
import { manifestIn, originOf, packaged } from '../../../home/extension-package.ts';
import { manifestsFor, readHostManifest, registered } from './registrations.ts';
import { planWindowsInstall, troubleInWindows } from './windows.ts';

const HOST_TIMEOUT_MS = 10_000;

const broken = (message: string, hint = 'Run: surf install'): SurfError =>
  new SurfError('unhealthy', message, { hint });

/** Checks the host manifests, which a browser reads before it starts the native host. */
export function checkRegistration(paths: Paths, browser?: BrowserName | 'all'): string {
  const windows = windowsInstall(paths);
  const files = [...new Set([...registered(paths), ...(browser && !windows ? manifestsFor(browser) : [])])];
  const hint = `Run: surf install${browser && browser !== 'all' ? ` --browser ${browser}` : ''}`;
  if (windows) {
    const keys = [...windows.keys, ...((browser && planWindowsInstall(browser)?.keys) ?? [])];
    const trouble = troubleInWindows(paths, { ...windows, keys });
    if (trouble) throw broken(trouble, hint);
  } else if (files.length === 0) throw broken('No browser has been told of the native host.', hint);
  for (const file of files) {
    const manifest = readHostManifest(file);
    if (!manifest) throw broken(`${file} is missing or damaged.`, hint);
    if (!manifest.allowed_origins.includes(originOf(EXTENSION_ID)))
      throw broken(`${file} has the wrong extension id: it must be ${EXTENSION_ID}.`, hint);
    if (manifest.path !== extensionFiles(paths).launcher)
      throw broken(`${file} starts ${manifest.path}, which is not this home's host.`, hint);
  }
  return [...(windows?.keys ?? []), ...files].join(', ');
}

export function checkHost(paths: Paths): string {
  const { launcher } = extensionFiles(paths);
  const { stdout, stderr, status, error } = spawnSync(launcher, ['--check'], {
    encoding: 'utf8',
    timeout: HOST_TIMEOUT_MS,
  });
  if (error) throw broken(`The native host ${launcher} does not run: ${error.message}`);
  if (stdout === `${paths.extensionSocket}\n`) return launcher;
  const said = stderr.split('\n').find((line) => /^\w*Error|not found/.test(line)) ?? stderr.trim().split('\n')[0];
  throw broken(`The native host ${launcher} exits at start, with status ${status}. ${said}`.trim());
}

/** Checks the unpacked extension. Its key decides its id, and the host lets no other id in. */
export function checkFolder(paths: Paths): string {
  const unpacked = folderToLoad(paths);
  const { key, version_name } = manifestIn(unpackedFolders(paths)[0]!);
  if (key === packaged().key) return unpacked;
  throw broken(
    version_name ? `The extension in ${unpacked} has the wrong id.` : `The extension is missing from ${unpacked}.`,
    `Run \`surf extension.build\`, then in chrome://extensions choose Load unpacked and that folder.`,
  );
}
