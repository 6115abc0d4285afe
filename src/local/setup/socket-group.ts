import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { misuse } from '../../base/errors.ts';
import type { Client } from '../../client/index.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import { saveSettings } from '../../home/config-file.ts';
import { parseSettings } from '../../home/settings.ts';
import { assertReachableBy, giveToGroup } from '../../home/share-socket.ts';

type SharingFlags = Pick<ParsedInputOf<'install'>, 'socket_mode' | 'socket_group'>;

/** Refuses now a group with which the engine could not share its socket. */
export function assertShareable({ socket_mode, socket_group }: SharingFlags, { paths }: Client): void {
  const { isSocketShared } = parseSettings({
    SURF_SOCKET_MODE: socket_mode ?? '600',
    ...(socket_group && { SURF_SOCKET_GROUP: socket_group }),
  });
  if (!socket_group) return;
  if (!isSocketShared) throw misuse('install', '--socket-group goes with --socket-mode 660.');
  const trial = mkdtempSync(join(tmpdir(), 'surf-group-'));
  try {
    assertReachableBy(giveToGroup(trial, socket_group), paths.socket);
  } finally {
    rmSync(trial, { recursive: true });
  }
}

/** Stores the flags as settings, or clears those if there are none. Returns what the user is to be told. */
export async function saveSharing({ socket_group }: SharingFlags, { paths, configuration }: Client): Promise<string[]> {
  const restart = 'after: surf down && surf up';
  if (!socket_group) {
    if (configuration.sources.SURF_SOCKET_MODE !== 'config.json' || !configuration.settings.isSocketShared) return [];
    await saveSettings(paths.home, { SURF_SOCKET_MODE: '', SURF_SOCKET_GROUP: '' });
    return [`The socket is yours alone again ${restart}`];
  }
  // The path is stored too, since the members rely on it whichever shell starts the engine.
  await saveSettings(paths.home, {
    SURF_SOCKET_MODE: '660',
    SURF_SOCKET_GROUP: socket_group,
    SURF_SOCKET: paths.socket,
  });
  return [
    `Each member of ${socket_group} can do all that you can, with your logins and files, ${restart}`,
    `A member sets SURF_SOCKET=${paths.socket}`,
  ];
}
