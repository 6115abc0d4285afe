import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { SurfError } from '../base/errors.ts';
import { MAX_SYSTEM_GROUP_ID, SHARED_MODE } from './socket-group.ts';

const refusal = (why: string, hint: string): SurfError =>
  new SurfError('bad_setting', `The socket cannot be shared: ${why}.`, { hint });

/** Gives one of the user's files to a group, and returns the group's id. Node cannot look up a group by its name. */
export function giveToGroup(path: string, group: string): number {
  const { status, stderr, error } = spawnSync('chgrp', ['-h', group, path], { encoding: 'utf8' });
  if (status !== 0)
    throw refusal(
      error?.message ?? stderr.trim(),
      `The group ${group} must exist, and you must be in it. After joining it, log in again.`,
    );
  const { gid } = lstatSync(path);
  if (gid <= MAX_SYSTEM_GROUP_ID)
    throw refusal(`${group} is one of the system's groups`, 'Make a group for only those who may use your logins.');
  return gid;
}

/** Refuses a socket's path if a folder above it shuts the group out, as the home does. */
export function assertReachableBy(gid: number, socket: string): void {
  for (let folder = dirname(socket); folder !== dirname(folder); folder = dirname(folder)) {
    const stats = statSync(folder, { throwIfNoEntry: false });
    if (!stats || !(stats.mode & (stats.gid === gid ? 0o010 : 0o001)))
      throw refusal(
        stats ? `the group may not enter ${folder}` : `there is no folder ${folder}`,
        'Set SURF_SOCKET to a path in a folder that the group can enter, and only you can write to.',
      );
  }
}

/** Opens a socket that has just been made to a group. It stays private if any step fails. */
export function shareSocket(path: string, group: string): void {
  assertReachableBy(giveToGroup(path, group), path);
  // `chmod` would follow a link.
  if (lstatSync(path).isSocket()) chmodSync(path, SHARED_MODE);
}
