import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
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
    /** A folder with an empty file for each browser profile that has connected. */
    profiles: join(extension, 'profiles'),
  };
}

export const isInstalled = (paths: Paths): boolean => existsSync(extensionFiles(paths).registrations);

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
