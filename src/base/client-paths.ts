import { posix, win32 } from 'node:path';

/*
 * A remote client's files are staged on the host under a root, in a tree that mirrors the client's own paths:
 * `/home/me/a.png` is `ROOT/home/me/a.png`, `C:\me\a.png` is `ROOT/C:/me/a.png`, and `\\nas\x\a` is `ROOT/UNC:/nas/x/a`.
 */

/** Written before a path, it means the host's file, and not the client's. */
export const ON_HOST = 'remote:';
/** Written before a path, it says outright that the file is the client's. */
const ON_CLIENT = 'local:';

export const isOnHost = (path: unknown): path is `remote:/${string}` =>
  typeof path === 'string' && path.startsWith(`${ON_HOST}/`);

export const withoutClientPrefix = (path: string): string =>
  path.startsWith(ON_CLIENT) ? path.slice(ON_CLIENT.length) : path;

/** Where a client's paths are on the host. */
export interface ClientPlace {
  /** The root of the mirror. */
  root: string;
  /** The client's folder, as its own system spells it. */
  folder: string;
}

const isWindows = (folder: string): boolean => !folder.startsWith('/');

/** The whole path on the client that `path` means, starting from `folder`. */
export const clientPathOf = (path: string, folder: string): string =>
  (isWindows(folder) ? win32 : posix).resolve(folder, withoutClientPrefix(path));

/** A client's whole path as a path in the mirror. It starts with a slash. */
export const mirrorOf = (path: string): string =>
  isWindows(path) ? `/${path.replace(/^\\\\/, 'UNC:\\').replaceAll('\\', '/')}` : path;

/** The client's path for a path in the mirror. */
export const unmirrored = (path: string, onWindows: boolean): string =>
  onWindows ? path.slice(1).replace(/^UNC:/, '/').replaceAll('/', '\\') : path;

/** The host's path for one that a client wrote. Only `remote:/…` can lead out of the mirror. A closing slash stays. */
export function hostPathOf(path: string, { root, folder }: ClientPlace): string {
  if (isOnHost(path)) return path.slice(ON_HOST.length);
  const mirrored = root + mirrorOf(clientPathOf(path, folder));
  return /[^/]$/.test(mirrored) && (isWindows(folder) ? /[/\\]$/ : /\/$/).test(path) ? `${mirrored}/` : mirrored;
}

/** Whether a path between slashes stays under the folder that it starts from. */
export const staysInside = (path: string): boolean =>
  path.split('/').every((part) => !['', '.', '..'].includes(part) && !part.includes('\0'));

/** Puts the client's own paths in place of the staged ones, in JSON text. `staging` has one root for each space. */
export function withClientPaths(json: string, staging: string, onWindows: boolean): string {
  const [first = '', ...parts] = json.split(`${JSON.stringify(staging).slice(1, -1)}/`);
  // Inside a sentence a path's end is unknown, so it keeps its slashes, which Windows takes too.
  const restored = parts.map((part, index) => {
    const mirrored = part.replace(/^[\w-]+/, '');
    if (!onWindows) return mirrored;
    const isWholeString = (index === 0 ? first : parts[index - 1]!).endsWith('"');
    return isWholeString
      ? mirrored.replace(/^[^"\\]*/, (path) => JSON.stringify(unmirrored(path, true)).slice(1, -1))
      : mirrored.slice(1).replace(/^UNC:/, '/');
  });
  return first + restored.join('');
}
