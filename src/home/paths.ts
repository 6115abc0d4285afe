import { existsSync, lstatSync, mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { SurfError } from '../base/errors.ts';
import { defaultHome, type Configuration } from './settings.ts';

/** The longest socket path that we use. Node truncates a longer one silently, so two homes could collide. */
export const MAX_SOCKET_BYTES = 100;

export interface Paths {
  home: string;
  /** The daemon's socket for any program. Another program may take this path, as surf-cli's host does. */
  socket: string;
  /** The same service at a path that is this home's alone. surf's own commands try it first. */
  daemonSocket: string;
  hubSocket: string;
  /** Where the worker takes browser commands. */
  pagesSocket: string;
  redisSocket: string;
  /** Where the extension's native hosts connect. */
  extensionSocket: string;
  /** The folder with a file for each running process. */
  run: string;
  /** Present once `surf down` has been run, until the next start. */
  stopped: string;
  /** Present from `surf drain` until `surf up` or `surf down`. */
  draining: string;
  redisData: string;
  /** A file that says why the private Redis last failed to start. It goes when Redis starts. */
  redisFailure: string;
  /** The folder that records which Redis the home uses, and how many writes that Redis has confirmed. */
  store: string;
  /** The report of the last repair of that Redis. */
  lastRepair: string;
  /** The rounds and runs that have left Redis, and a copy of those that have not. */
  archive: string;
  /** The index of rounds' words and threads. */
  search: string;
  browserProfile: string;
  /** One folder for each profile that `login --profile` has added. */
  profiles: string;
  /** What `surf install` writes. */
  extension: string;
  /** One file for each project that is bound to a tab. */
  projects: string;
  /** The user's site files. */
  sites: string;
  /** The pages that `surf doctor` saves. */
  reports: string;
  /** The texts that were too long for one MCP reply. */
  replies: string;
  logs: string;
  receipts: string;
  /** The bytes of rounds' files, each under its SHA-256. */
  blobs: string;
  /** A folder for each batch: its rows, and the sheet that it fills. */
  batches: string;
  /** A folder for each workflow run and schedule: its plan, its values and its secrets. */
  runs: string;
  /** On a host, its key, its remote clients and their staged files. On a client, the jobs whose files it awaits. */
  remote: string;
  /** A folder for each recording of a tab, from which a playbook is made. */
  records: string;
  machineName: string;
}

/** A short hash (FNV-1a). Loading `node:crypto` would slow every command's start. */
function digest(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(36);
}

/** The folder for sockets whose path is too long. TMPDIR would not do, since it differs between one user's shells. */
const privateFolder = (): string => `/tmp/surf-${process.getuid?.()}`;

function socketAt(path: string): string {
  return Buffer.byteLength(path) <= MAX_SOCKET_BYTES ? path : join(privateFolder(), `${digest(path)}.sock`);
}

export function pathsOf({ home, settings }: Configuration): Paths {
  const run = join(home, 'run');
  const usualSocket = home === defaultHome() ? '/tmp/surf.sock' : join(home, 'surf.sock');
  return {
    home,
    socket: socketAt(resolve(settings.socket ?? usualSocket)),
    daemonSocket: socketAt(join(run, 'daemon.sock')),
    hubSocket: socketAt(join(run, 'hub.sock')),
    pagesSocket: socketAt(join(run, 'pages.sock')),
    redisSocket: socketAt(join(run, 'redis.sock')),
    extensionSocket: socketAt(join(run, 'extension.sock')),
    run,
    stopped: join(run, 'stopped'),
    draining: join(run, 'draining'),
    profiles: join(home, 'profiles'),
    redisData: join(home, 'redis'),
    redisFailure: join(run, 'redis-failure'),
    store: join(home, 'store'),
    lastRepair: join(home, 'store', 'last-repair'),
    archive: join(home, 'archive'),
    search: join(home, 'search'),
    browserProfile: join(home, 'browser'),
    extension: join(home, 'extension'),
    projects: join(home, 'projects'),
    sites: join(home, 'sites'),
    reports: join(home, 'reports'),
    replies: join(home, 'replies'),
    logs: join(home, 'logs'),
    receipts: join(home, 'receipts'),
    blobs: join(home, 'blobs'),
    batches: join(home, 'batches'),
    runs: join(home, 'runs'),
    remote: remoteFolderOf(home),
    records: join(home, 'records'),
    machineName: join(home, 'machine'),
  };
}

export const remoteFolderOf = (home: string): string => join(home, 'remote');

/** Refuses a socket or folder that another user owns, as one in a shared place may be. */
export function assertOwnedByUser(path: string): void {
  const owner = lstatSync(path, { throwIfNoEntry: false })?.uid;
  if (owner === undefined || owner === process.getuid?.()) return;
  throw new SurfError('engine_unavailable', `${path} belongs to another user.`, {
    hint: 'Set SURF_SOCKET to a path of your own. If its owner shares it with a group that you are in, set SURF_SOCKET to this path.',
  });
}

/** Makes the folder for long socket paths, if this socket is in it. A cleaner of /tmp may remove it at any time. */
export function makeSocketFolder(socket: string): void {
  if (dirname(socket) !== privateFolder()) return;
  mkdirSync(privateFolder(), { recursive: true, mode: 0o700 });
  assertOwnedByUser(privateFolder());
}

/** Where to put a socket that belongs at `path`, in the home's `run` folder. Only the user can reach it. */
export function privateSocket(path: string): string {
  const socket = socketAt(path);
  makeSocketFolder(socket);
  return socket;
}

export function makeHome(paths: Paths): void {
  for (const folder of [paths.run, paths.logs, paths.receipts, paths.redisData, dirname(paths.socket)]) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  }
  // No socket in `run` has a longer name than the extension's.
  for (const socket of [paths.socket, paths.extensionSocket]) makeSocketFolder(socket);
}

/** A file of the package's `dist` folder, at the top of which the build puts this module. */
export function distPath(file: string): string {
  return join(import.meta.dirname, file);
}

/** Whether a copy of surf is still on the disk. nvm and fnm delete it with the Node under which it was installed. */
export const hasEngineFiles = (dist = distPath('')): boolean => existsSync(join(dist, 'daemon.cjs'));
