import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, win32 } from 'node:path';
import type { Paths } from './paths.ts';

/** The files that `surf install` keeps in the home. */
export function extensionFiles({ extension }: Paths) {
  return {
    /** The copy that browsers load, whose path outlasts an upgrade of the package. */
    unpacked: join(extension, 'unpacked'),
    /** The script that browsers start, and the program that it runs. */
    launcher: join(extension, 'host'),
    host: join(extension, 'host.cjs'),
    /** Lists the host manifests that were written. */
    registrations: join(extension, 'registrations.json'),
    /** Describes the set-up on Windows, in WSL2. */
    windows: join(extension, 'windows.json'),
    /** A folder with an empty file for each browser profile that has connected. */
    profiles: join(extension, 'profiles'),
  };
}

export const isInstalled = (paths: Paths): boolean => existsSync(extensionFiles(paths).registrations);

/** What `surf install` has set up on Windows, for its browsers. */
export interface WindowsInstall {
  /** The folder with the host's manifest, its batch file and a copy of the extension, as WSL spells it. */
  folder: string;
  windowsFolder: string;
  /** The registry keys that name the manifest. */
  keys: string[];
}

export function windowsInstall(paths: Paths): WindowsInstall | undefined {
  const { windows } = extensionFiles(paths);
  return existsSync(windows) ? (JSON.parse(readFileSync(windows, 'utf8')) as WindowsInstall) : undefined;
}

/** The folders that hold the unpacked extension. Windows has a copy, since WSL's files are there only while it runs. */
export function unpackedFolders(paths: Paths): string[] {
  const windows = windowsInstall(paths);
  return [...(windows ? [join(windows.folder, 'extension')] : []), extensionFiles(paths).unpacked];
}

/** The folder that a person chooses in Load unpacked, as the browser's system spells it. */
export function folderToLoad(paths: Paths): string {
  const windows = windowsInstall(paths);
  return windows ? win32.join(windows.windowsFolder, 'extension') : extensionFiles(paths).unpacked;
}

export const EXTENSION_PROFILE = /^[a-z]+-[0-9a-f]{6}$/;

/** The name of an extension's profile. It has the browser profile's own id, so that it is unique across machines. */
export function extensionProfileName(browser: string, id: string): string {
  const name = `${browser}-${id.slice(0, 6)}`;
  if (!EXTENSION_PROFILE.test(name)) throw new Error('The extension gave no usable name.');
  return name;
}

export function extensionProfiles(paths: Paths): string[] {
  const { profiles } = extensionFiles(paths);
  return existsSync(profiles) ? readdirSync(profiles).filter((name) => EXTENSION_PROFILE.test(name)) : [];
}

export function addExtensionProfile(paths: Paths, name: string): void {
  const { profiles } = extensionFiles(paths);
  mkdirSync(profiles, { recursive: true });
  writeFileSync(join(profiles, name), '');
}

export function forgetExtensionProfile(paths: Paths, name: string): void {
  rmSync(join(extensionFiles(paths).profiles, name), { force: true });
}
