import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join, win32 } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { SurfError } from '../../../base/errors.ts';
import { HOST_NAME } from '../../../contract/extension-protocol.ts';
import { browserNames, type BrowserName } from '../../../contract/setup/browser-names.ts';
import { browsers } from '../../../home/browsers.ts';
import { extensionFiles, windowsInstall, type WindowsInstall } from '../../../home/extension.ts';
import type { Paths } from '../../../home/paths.ts';
import { askWindows, localAppData, readableOutput, runWindowsProgram } from '../../../home/wsl.ts';
import { hostManifestOf, writeJson } from '../../../home/extension-package.ts';

/*
 * The set-up for a browser on Windows, with surf in WSL2. The browser finds a manifest through the registry. That names
 * a batch file, which starts the native host through wsl.exe.
 */

const FOLDER = 'surf-engine';
const WRAPPER = 'host.cmd';
const MANIFEST = `${HOST_NAME}.json`;

const registryKey = (vendor: string): string => `HKCU\\Software\\${vendor}\\NativeMessagingHosts\\${HOST_NAME}`;

/** What to set up for one browser or, with `all`, for each that has been used. Undefined if there is no such browser. */
export function planWindowsInstall(choice: BrowserName | 'all'): WindowsInstall | undefined {
  const appData = localAppData();
  const chosen = (choice === 'all' ? browserNames : [choice])
    .flatMap((name) => browsers[name].windows ?? [])
    .filter(({ data }) => choice !== 'all' || existsSync(join(appData.linux, data, 'User Data')));
  if (chosen.length === 0) return undefined;
  return {
    folder: join(appData.linux, FOLDER),
    windowsFolder: win32.join(appData.windows, FOLDER),
    keys: chosen.flatMap(({ keys }) => keys.map(registryKey)),
  };
}

function wrapperText(paths: Paths): string {
  const { launcher } = extensionFiles(paths);
  // The root of this system is \\wsl.localhost\NAME\ to Windows.
  const distro = process.env.WSL_DISTRO_NAME || askWindows('wslpath', ['-w', '/']).split('\\')[3]!;
  const { username } = userInfo();
  const unsafe = /["%!\p{Cc}]/u.test(launcher) ? launcher : [distro, username].find((name) => !/^[\w.@-]+$/.test(name));
  if (unsafe !== undefined)
    throw new SurfError('bad_setting', `A Windows batch file cannot name ${JSON.stringify(unsafe)}.`, {
      hint: 'SURF_HOME may not contain ", % or !. The names of the user and the distribution must be plain words.',
    });
  return [
    '@echo off',
    // The next line is UTF-8. chcp must not see stdin, since it would consume the browser's first message.
    'chcp 65001 <nul >nul',
    // wsl.exe would take quotes around these two names as part of the name.
    `wsl.exe -d ${distro} -u ${username} --cd / --exec "${launcher}" %* --from-windows`,
    '',
  ].join('\r\n');
}

/** Starts the host as a browser does, through the batch file. Returns what went wrong, if anything did. */
function tryWrapper(paths: Paths, folder: string, file = WRAPPER): string | undefined {
  const { output } = runWindowsProgram('cmd.exe', ['/d', '/c', `.\\${file}`, '--check'], folder);
  if (output.toString() === `${paths.extensionSocket}\n`) return undefined;
  return `Windows cannot start the native host in WSL: ${readableOutput(output) || 'it gave no answer'}`;
}

/** Tells Windows's browsers of the host, and returns the manifest's path. It changes nothing unless the host starts. */
export function registerInWindows(paths: Paths, install: WindowsInstall, extensionIds: string[]): string {
  const { folder, windowsFolder } = install;
  const [wrapper, trial] = [wrapperText(paths), 'trial.cmd'];
  mkdirSync(folder, { recursive: true });
  writeFileAtomic.sync(join(folder, trial), wrapper);
  try {
    const trouble = tryWrapper(paths, folder, trial);
    if (trouble)
      throw new SurfError('browser_unreachable', trouble, {
        hint: 'See that `wsl --list` names this distribution. For a Linux browser instead: surf install --target linux',
      });
  } finally {
    rmSync(join(folder, trial));
  }
  writeFileAtomic.sync(join(folder, WRAPPER), wrapper);
  writeJson(join(folder, MANIFEST), hostManifestOf(win32.join(windowsFolder, WRAPPER), extensionIds));
  const keys = [...new Set([...(windowsInstall(paths)?.keys ?? []), ...install.keys])];
  for (const key of keys)
    askWindows('reg.exe', ['add', key, '/ve', '/t', 'REG_SZ', '/d', win32.join(windowsFolder, MANIFEST), '/f']);
  writeJson(extensionFiles(paths).windows, { ...install, keys });
  return join(folder, MANIFEST);
}

/** The host that Windows's browsers start now, which may be another home's. */
export function hostStartedFromWindows({ folder }: WindowsInstall): string | undefined {
  const wrapper = join(folder, WRAPPER);
  return existsSync(wrapper) ? /--exec "(.+)"/.exec(readFileSync(wrapper, 'utf8'))?.[1] : undefined;
}

/** What is wrong with the set-up on Windows, if anything. */
export function troubleInWindows(paths: Paths, install: WindowsInstall): string | undefined {
  const { folder, windowsFolder, keys } = install;
  if (!existsSync(join(folder, MANIFEST))) return `${win32.join(windowsFolder, MANIFEST)} is missing.`;
  if (hostStartedFromWindows(install) !== extensionFiles(paths).launcher)
    return `${win32.join(windowsFolder, WRAPPER)} does not start this home's host.`;
  const missing = keys.find((key) => !runWindowsProgram('reg.exe', ['query', key, '/ve']).ok);
  return missing ? `The registry key ${missing} is missing.` : tryWrapper(paths, folder);
}

/** Says whether the key was deleted. One that is left, as when interop is off, only names a manifest that has gone. */
function deleteKey(key: string): boolean {
  try {
    return runWindowsProgram('reg.exe', ['delete', key, '/f']).ok;
  } catch {
    return false;
  }
}

/** Undoes the set-up on Windows, unless another home has taken it over. Returns what was removed. */
export function unregisterInWindows(paths: Paths): string[] {
  const install = windowsInstall(paths);
  if (!install || hostStartedFromWindows(install) !== extensionFiles(paths).launcher) return [];
  const keys = install.keys.filter(deleteKey);
  rmSync(install.folder, { recursive: true });
  return [...keys, install.folder];
}
