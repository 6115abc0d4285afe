import { existsSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { errnoOf, failure, messageOf, misuse, SurfError } from '../../../base/errors.ts';
import { EXTENSION_ID } from '../../../contract/extension-protocol.ts';
import type { ParsedInputOf } from '../../../contract/index.ts';
import {
  extensionFiles,
  folderToLoad,
  isInstalled,
  unpackedFolders,
  type WindowsInstall,
} from '../../../home/extension.ts';
import { makeHome, type Paths } from '../../../home/paths.ts';
import { isWsl } from '../../../home/wsl.ts';
import type { LocalHandler } from '../../handler.ts';
import { assertListenable, saveListenAddress } from '../listen.ts';
import { assertShareable, saveSharing } from '../socket-group.ts';
import { reviewLinks } from './linked.ts';
import {
  manifestIn,
  manifestUnder,
  packaged,
  unpack,
  unpackExtension,
  unpackHost,
} from '../../../home/extension-package.ts';
import { manifestsFor, readHostManifest, register, registered } from './registrations.ts';
import { hostStartedFromWindows, planWindowsInstall, registerInWindows, unregisterInWindows } from './windows.ts';

type Input = ParsedInputOf<'install'>;

/** The host manifests to write on this system. With no browser named, those of earlier installs are repaired too. */
function manifestsToWrite({ browser, user_data_dir }: Input, paths: Paths): string[] {
  const named = [...(browser ? manifestsFor(browser) : []), ...(user_data_dir ? [manifestUnder(user_data_dir)] : [])];
  const earlier = registered(paths).filter((file) => existsSync(dirname(dirname(file))));
  return [...new Set(browser || user_data_dir ? named : [...manifestsFor('all'), ...earlier])];
}

/** The browsers to set up: this system's, by their manifests, and in WSL2 those of Windows. */
function browsersToSetUp(input: Input, paths: Paths): { manifests: string[]; windows: WindowsInstall | undefined } {
  const { target, browser = 'all', user_data_dir } = input;
  if (target === 'windows' && !isWsl()) throw misuse('install', '--target windows works only inside WSL2.');
  if (target === 'windows' && user_data_dir)
    throw misuse('install', 'On Windows a browser finds the host through the registry: leave out --user-data-dir.');
  const hasWindows = target === 'windows' || (target === 'auto' && !user_data_dir && isWsl());
  const windows = hasWindows ? planWindowsInstall(browser) : undefined;
  // Beside a browser on Windows, one on Linux is set up only if it has been used.
  const manifests = (target === 'windows' ? [] : manifestsToWrite(input, paths)).filter(
    (file) => !windows || existsSync(dirname(dirname(file))),
  );
  if (windows || manifests.length > 0) return { manifests, windows };
  throw new SurfError(
    'browser_missing',
    browser === 'all'
      ? 'No Chrome, or browser like it, has been used on this machine.'
      : `There is no ${browser} for this system.`,
    { hint: 'Name one: surf install --browser chrome (or --user-data-dir DIR)' },
  );
}

function reportingWriteErrors(write: () => void): void {
  try {
    write();
  } catch (error) {
    if (!errnoOf(error)) throw error;
    throw new SurfError('output_unwritable', `Could not set up the extension: ${messageOf(error)}`, {
      cause: error,
      hint: 'Make that path a folder that you can write, then run the command again.',
    });
  }
}

export const install: LocalHandler<'install'> = async (input, { client }) => {
  const { paths, configuration } = client;
  const { unpacked, launcher } = extensionFiles(paths);
  assertListenable(input.listen);
  assertShareable(input, client);
  const { manifests, windows } = browsersToSetUp(input, paths);
  const ids = [...new Set([EXTENSION_ID, input.extension_id ?? EXTENSION_ID])];
  const hosts = [...manifests.map((file) => readHostManifest(file)?.path), windows && hostStartedFromWindows(windows)];
  const others = hosts.filter((path) => path && path !== launcher);
  const wasInstalled = isInstalled(paths);
  const written = [...manifests];
  reportingWriteErrors(() => {
    makeHome(paths);
    // Registering in Windows tries the host, and adds a folder for the extension.
    unpackHost(paths);
    if (windows) written.unshift(registerInWindows(paths, windows, ids));
    unpackExtension(paths);
    register(paths, manifests, ids);
  });
  await reviewLinks(client);
  const { cdpUrl } = configuration.settings;
  const notes = [
    ...(cdpUrl ? ['SURF_CDP_URL is set, so rounds stay in that browser unless --profile names another.'] : []),
    ...(ids.length > 1 ? [`${ids[1]} is let in too, but surf's own extension has the id ${EXTENSION_ID}.`] : []),
    ...[...new Set(others)].map((path) => `A browser serves one home: it no longer starts ${path}.`),
    ...(windows && manifests.length > 0 ? [`A Linux browser loads the extension from ${unpacked} instead.`] : []),
    ...(input.listen ? await saveListenAddress(input.listen, client) : []),
    ...(await saveSharing(input, client)),
  ];
  const folder = windows ? folderToLoad(paths) : unpacked;
  return { extension_id: EXTENSION_ID, folder, manifests: written, default_changed: !wasInstalled && !cdpUrl, notes };
};

export const uninstall: LocalHandler<'uninstall'> = async (_, { client }) => {
  const { paths, configuration } = client;
  const wasInstalled = isInstalled(paths);
  // A manifest that another home has since replaced is left alone.
  const ours = registered(paths).filter((file) => readHostManifest(file)?.path === extensionFiles(paths).launcher);
  const files = [...ours, ...(existsSync(paths.extension) ? [paths.extension] : [])];
  const removed = [...unregisterInWindows(paths), ...files];
  for (const path of files) rmSync(path, { recursive: true });
  await reviewLinks(client);
  return { removed, default_changed: wasInstalled && !configuration.settings.cdpUrl };
};

export const buildExtension: LocalHandler<'extension.build'> = async (_, { client: { paths } }) => {
  reportingWriteErrors(() => unpack(paths));
  return { folder: folderToLoad(paths), build: packaged().version_name };
};

export const isExtensionFresh: LocalHandler<'extension.fresh'> = async (_, { client }) => {
  const build = packaged().version_name;
  const unpacked = manifestIn(unpackedFolders(client.paths)[0]!).version_name ?? null;
  const loaded = await reviewLinks(client);
  const fresh = unpacked === build && loaded.every((one) => one.build === build);
  const error =
    unpacked === null
      ? failure('extension_missing', 'The extension has not been set up.')
      : failure('extension_outdated', `The extension is not this version's, which is ${build}.`);
  return { fresh, build, unpacked, loaded, ...(!fresh && { error }) };
};

export const reloadExtension: LocalHandler<'extension.reload'> = async (input, { client, signal }) => {
  if (isInstalled(client.paths)) reportingWriteErrors(() => unpack(client.paths));
  const reloaded = await client.call('restart-extension', input, { signal });
  if (reloaded.build === packaged().version_name) return reloaded;
  throw new SurfError('extension_outdated', `The browser loads ${reloaded.build}, from some other folder.`, {
    hint: `In chrome://extensions, choose Load unpacked and ${folderToLoad(client.paths)}`,
  });
};
