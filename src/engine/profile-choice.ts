import { RETURN_MS } from '../browser/links/extension/extensions.ts';
import { misuse, SurfError } from '../base/errors.ts';
import { EXTENSION_ID } from '../contract/extension-protocol.ts';
import { isCursorProfile } from '../home/cursor.ts';
import { extensionProfiles, folderToLoad } from '../home/extension.ts';
import type { Paths } from '../home/paths.ts';
import {
  addProfile,
  defaultProfileNames,
  localProfileNames,
  prefersExtension,
  PROFILE_NAME,
  profileNamesIn,
} from '../home/profiles.ts';
import { findBrowser } from '../home/programs.ts';
import { machineWith, readMachines } from '../store/machines.ts';
import type { Call } from './services.ts';
import { announcePresence } from './fleet.ts';

export function soleProfile(names: string[]): string | undefined {
  if (names.length <= 1) return names[0];
  throw new SurfError('ambiguous_profile', `There are several profiles, and no default: ${names.join(', ')}.`, {
    details: { profiles: names },
  });
}

export const neverConnected = (paths: Paths): SurfError =>
  new SurfError('extension_missing', 'The extension is missing: it has been set up, but no browser has loaded it.', {
    hint: `In chrome://extensions, turn on Developer mode, choose Load unpacked and ${folderToLoad(paths)} (its id must be ${EXTENSION_ID}). For a managed browser instead: surf uninstall`,
  });

export async function awaitFirstExtension(call: Call): Promise<void> {
  const isKnown = (): boolean => extensionProfiles(call.paths).length > 0;
  if (isKnown()) return;
  await call.hub.extensions.until(isKnown, RETURN_MS);
  if (!isKnown()) throw neverConnected(call.paths);
}

async function ownDefault(call: Call): Promise<string | undefined> {
  if (prefersExtension(call)) await awaitFirstExtension(call);
  return soleProfile(defaultProfileNames(call));
}

async function create(call: Call, name: string): Promise<string> {
  findBrowser(call.settings.chrome);
  addProfile(call, name);
  await announcePresence(call, call.hub);
  return name;
}

export async function allProfileNames({ store }: Call): Promise<string[]> {
  return (await readMachines(store)).flatMap(({ profiles }) => profiles.map(({ name }) => name));
}

export async function assertKnown(call: Call, names: string[]): Promise<void> {
  const local = localProfileNames(call);
  const known = names.every((name) => local.includes(name)) ? local : await allProfileNames(call);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new SurfError(
      'unknown_profile',
      `There is no profile "${unknown}". The profiles are: ${known.join(', ') || 'none yet'}.`,
    );
}

/** The profiles that a round may run in: those named, else this machine's own, else another's, else a first one. */
export async function profilesForRound(call: Call, named: string[]): Promise<string[]> {
  await assertKnown(call, named);
  if (named.length > 0) return named;
  const elsewhere = async (): Promise<string[]> =>
    (await allProfileNames(call)).filter((name) => !isCursorProfile(name));
  return [(await ownDefault(call)) ?? soleProfile(await elsewhere()) ?? (await create(call, call.machine))];
}

/** A profile of this machine's, which is added if it is new. */
export async function ownProfile(call: Call, named: string | undefined): Promise<string> {
  const name = named ?? (await ownDefault(call)) ?? call.machine;
  if (localProfileNames(call).includes(name)) return name;
  if (!PROFILE_NAME.test(name)) {
    throw misuse('login', '--profile: expected up to 40 small letters, digits, - and _.');
  }
  const machines = (await readMachines(call.store)).filter((machine) => machine.name !== call.machine);
  const owner = machineWith(machines, name) ?? machines.find((machine) => machine.name === name);
  if (owner)
    throw new SurfError('unknown_profile', `The profile ${name} belongs to ${owner.name}.`, {
      hint: 'Run this there, or choose another --profile.',
    });
  return create(call, name);
}

async function isReachable({ hub }: Call, profile: string): Promise<boolean> {
  const browser = hub.browserOf(profile);
  return browser.isRunning && !!(await browser.link().catch(() => undefined));
}

/** The profiles in which to look for a tab: those named, else the defaults that are open, else the one to start. */
export async function profilesToSearch(call: Call, named: string | undefined): Promise<string[]> {
  const names = profileNamesIn(named ?? call.settings.profile);
  if (names.length > 0) {
    await assertKnown(call, names);
    return Promise.all(names.map((name) => ownProfile(call, name)));
  }
  const all = defaultProfileNames(call);
  const reachable = all.length > 1 ? await Promise.all(all.map((name) => isReachable(call, name))) : [];
  return reachable.includes(true) ? all.filter((_, index) => reachable[index]) : [await ownProfile(call, undefined)];
}

/** Whether a tab that a search did not find is surely closed. */
export async function seesEveryTab(call: Call, named: string | undefined): Promise<boolean> {
  const searched = await profilesToSearch(call, named);
  return defaultProfileNames(call).every((name) => searched.includes(name));
}

export async function onlyProfile(call: Call, named: string | undefined): Promise<string> {
  const profiles = await profilesToSearch(call, named);
  if (profiles.length === 1) return profiles[0]!;
  throw new SurfError('ambiguous_profile', `This needs one profile, and there are: ${profiles.join(', ')}.`);
}
