import { existsSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { errnoOf, failure, messageOf, SurfError } from '../../../base/errors.ts';
import { EXTENSION_ID } from '../../../contract/extension-protocol.ts';
import type { ParsedInputOf } from '../../../contract/index.ts';
import { extensionFiles, isInstalled } from '../../../home/extension.ts';
import { makeHome, type Paths } from '../../../home/paths.ts';
import type { LocalHandler } from '../../handler.ts';
import { reviewLinks } from './linked.ts';
import { manifestIn, packaged, unpack } from './package.ts';
import { manifestsFor, manifestUnder, readHostManifest, register, registered } from './registrations.ts';

/** The host manifests to write. With no browser named, those of earlier installs are repaired too. */
function manifestsToWrite({ browser, user_data_dir }: ParsedInputOf<'install'>, paths: Paths): string[] {
  const named = [...(browser ? manifestsFor(browser) : []), ...(user_data_dir ? [manifestUnder(user_data_dir)] : [])];
  const earlier = registered(paths).filter((file) => existsSync(dirname(dirname(file))));
  const files = browser || user_data_dir ? named : [...manifestsFor('all'), ...earlier];
  if (files.length > 0) return [...new Set(files)];
  throw new SurfError('browser_missing', 'No Chrome, Chromium, Brave or Edge has been used on this machine.', {
    hint: 'Name one: surf install --browser chrome (or --user-data-dir DIR)',
  });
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
  const manifests = manifestsToWrite(input, paths);
  const ids = [...new Set([EXTENSION_ID, input.extension_id ?? EXTENSION_ID])];
  const others = manifests.flatMap((file) => readHostManifest(file)?.path ?? []).filter((path) => path !== launcher);
  const wasInstalled = isInstalled(paths);
  reportingWriteErrors(() => {
    makeHome(paths);
    unpack(paths);
    register(paths, manifests, ids);
  });
  await reviewLinks(client);
  const { cdpUrl } = configuration.settings;
  const notes = [
    ...(cdpUrl ? ['SURF_CDP_URL is set, so rounds stay in that browser unless --profile names another.'] : []),
    ...(ids.length > 1 ? [`${ids[1]} is let in too, but surf's own extension has the id ${EXTENSION_ID}.`] : []),
    ...[...new Set(others)].map((path) => `A browser serves one home: it no longer starts ${path}.`),
  ];
  return { extension_id: EXTENSION_ID, folder: unpacked, manifests, default_changed: !wasInstalled && !cdpUrl, notes };
};

export const setup: LocalHandler<'setup'> = (input, call) => install(input, call);

export const uninstall: LocalHandler<'uninstall'> = async (_, { client }) => {
  const { paths, configuration } = client;
  const wasInstalled = isInstalled(paths);
  // A manifest that another home has since replaced is left alone.
  const ours = registered(paths).filter((file) => readHostManifest(file)?.path === extensionFiles(paths).launcher);
  const removed = [...ours, ...(existsSync(paths.extension) ? [paths.extension] : [])];
  for (const path of removed) rmSync(path, { recursive: true });
  await reviewLinks(client);
  return { removed, default_changed: wasInstalled && !configuration.settings.cdpUrl };
};

export const buildExtension: LocalHandler<'extension.build'> = async (_, { client: { paths } }) => {
  reportingWriteErrors(() => unpack(paths));
  return { folder: extensionFiles(paths).unpacked, build: packaged().version_name };
};

export const isExtensionFresh: LocalHandler<'extension.fresh'> = async (_, { client }) => {
  const build = packaged().version_name;
  const unpacked = manifestIn(extensionFiles(client.paths).unpacked).version_name ?? null;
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
    hint: `In chrome://extensions, choose Load unpacked and ${extensionFiles(client.paths).unpacked}`,
  });
};
