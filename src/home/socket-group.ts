import { lstatSync } from 'node:fs';
import type { Setting } from './setting-types.ts';

/* Sharing the daemon's socket with a Unix group. A member is served as a remote client is, so its paths are its own. */

/** Groups up to this id, such as `staff`, `everyone` and `users`, hold every account, and so vouch for none. */
export const MAX_SYSTEM_GROUP_ID = 100;
export const SHARED_MODE = 0o660;

/** The settings of the socket's owner. They are part of the table in `settings.ts`. */
export const socketGroupSettings = {
  isSocketShared: {
    variable: 'SURF_SOCKET_MODE',
    scope: 'engine',
    meaning: "The socket's mode. With 660, each member of its group can do all that you can",
    unset: '600',
    fallback: false as boolean,
    expected: '600 or 660',
    parse: (text) => (/^0?6[06]0$/.test(text) ? text.endsWith('660') : undefined),
  },
  socketGroup: {
    variable: 'SURF_SOCKET_GROUP',
    scope: 'engine',
    meaning: "That group's name or id",
    unset: 'none',
    fallback: null as string | null,
    expected: "a group's name or id",
    parse: (text) => (/^\w[\w.@ -]*$/.test(text) ? text : undefined),
  },
} satisfies Record<string, Setting<unknown>>;

/** Whether a path is another user's socket, which is open to a group of this user's and to nobody else. */
export function isSharedWithUser(path: string): boolean {
  try {
    const stats = lstatSync(path);
    if (!stats.isSocket() || stats.uid === process.getuid?.()) return false;
    return (
      (stats.mode & 0o777) === SHARED_MODE &&
      stats.gid > MAX_SYSTEM_GROUP_ID &&
      !!process.getgroups?.().includes(stats.gid)
    );
  } catch {
    return false;
  }
}

/** Whether SURF_REMOTE's value stands for a shared socket, and not for a host and a port. */
export const isSharedSocket = (remote: string | null): remote is `/${string}` => !!remote?.startsWith('/');
