import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ProfileView } from '../contract/views/engine.ts';
import { cursorProfileOf, hasUsedCursor, isCursorProfile } from './cursor.ts';
import { EXTENSION_PROFILE, extensionProfiles, isInstalled } from './extension.ts';
import type { Paths } from './paths.ts';
import { ProcessFile } from './processes.ts';
import type { Settings } from './settings.ts';

export const PROFILE_NAME = /^[a-z0-9][a-z0-9_-]{0,39}$/;

/** One browser's set of logins on this machine: behind an extension, at `cdpUrl`, in Cursor, or in `folder` if we run it. */
export interface LocalProfile {
  name: string;
  kind: ProfileView['kind'];
  cdpUrl: string | null;
  folder: string;
  process: ProcessFile;
}

interface Home {
  paths: Paths;
  settings: Pick<Settings, 'cdpUrl'>;
  machine: string;
}

const addedNames = ({ profiles }: Paths): string[] =>
  existsSync(profiles) ? readdirSync(profiles).filter((name) => PROFILE_NAME.test(name)) : [];
const processOfAdded = ({ run }: Paths, name: string): ProcessFile =>
  new ProcessFile(join(run, `browser.${name}.json`));

/** The profile of this name. A home's first has the machine's name; `login --profile` and each extension add others. */
export function localProfile({ paths, settings: { cdpUrl }, machine }: Home, name: string): LocalProfile {
  if (name === machine) {
    const kind = cdpUrl ? 'cdp' : 'managed';
    return { name, kind, cdpUrl, folder: paths.browserProfile, process: ProcessFile.of(paths, 'browser') };
  }
  // A profile stays an extension's after an uninstall, so that no managed browser is started in its place.
  const isExtension = EXTENSION_PROFILE.test(name) && !addedNames(paths).includes(name);
  const kind = isCursorProfile(name) ? 'cursor' : isExtension ? 'extension' : 'managed';
  return { name, kind, cdpUrl: null, folder: join(paths.profiles, name), process: processOfAdded(paths, name) };
}

/** The names of this machine's profiles. A machine that only submits and collects has none. */
export function localProfileNames({ paths, settings, machine }: Home): string[] {
  const first = settings.cdpUrl || existsSync(paths.browserProfile) ? [machine] : [];
  const cursor = hasUsedCursor(paths) ? [cursorProfileOf(machine)] : [];
  return [...first, ...addedNames(paths), ...extensionProfiles(paths), ...cursor];
}

export const prefersExtension = ({ paths, settings }: Home): boolean => !settings.cdpUrl && isInstalled(paths);

/** The profiles that a round may use when it names none. */
export function defaultProfileNames(home: Home): string[] {
  const extensions = extensionProfiles(home.paths);
  if (prefersExtension(home)) return extensions;
  return localProfileNames(home).filter((name) => !extensions.includes(name) && !isCursorProfile(name));
}

export function addProfile(home: Home, name: string): void {
  mkdirSync(localProfile(home, name).folder, { recursive: true, mode: 0o700 });
}

export function managedBrowsers(paths: Paths): Pick<LocalProfile, 'folder' | 'process'>[] {
  const added = addedNames(paths).map((name) => ({
    folder: join(paths.profiles, name),
    process: processOfAdded(paths, name),
  }));
  return [{ folder: paths.browserProfile, process: ProcessFile.of(paths, 'browser') }, ...added];
}

/** The names in a value of `--profile`, which may be a list with commas. */
export function profileNamesIn(list: string | null | undefined): string[] {
  return [...new Set(list?.split(',').map((name) => name.trim()))];
}
