import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Paths } from './paths.ts';
import { ProcessFile } from './processes.ts';
import type { Settings } from './settings.ts';

export const PROFILE_NAME = /^[a-z0-9][a-z0-9_-]{0,39}$/;

/** One browser's set of logins on this machine: at `cdpUrl`, or else in `folder`, for a browser that we run. */
export interface LocalProfile {
  name: string;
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

/** A home's first profile has the machine's name; `login --profile` adds others. */
export function localProfile({ paths, settings, machine }: Home, name: string): LocalProfile {
  if (name === machine)
    return { name, cdpUrl: settings.cdpUrl, folder: paths.browserProfile, process: ProcessFile.of(paths, 'browser') };
  return { name, cdpUrl: null, folder: join(paths.profiles, name), process: processOfAdded(paths, name) };
}

/** None on a machine that only submits and collects. */
export function localProfileNames({ paths, settings, machine }: Home): string[] {
  return [...(settings.cdpUrl || existsSync(paths.browserProfile) ? [machine] : []), ...addedNames(paths)];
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
