import { closeSync, constants, fstatSync, openSync, readFileSync } from 'node:fs';
import { errnoOf } from '../base/errors.ts';

const MAX_BYTES = 4096;

function openUnlessLink(path: string): number {
  try {
    // Opening a pipe would otherwise wait for its writer.
    return openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch (error) {
    throw errnoOf(error) === 'ELOOP' ? new Error('it is a symbolic link') : error;
  }
}

/** Reads a short file in a shared folder such as /tmp. It throws, saying why, if another user may have written it. */
export function readOwnFile(path: string): string {
  const descriptor = openUnlessLink(path);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile() || stats.nlink > 1 || stats.size > MAX_BYTES) throw new Error('it is not a short, plain file');
    if (stats.uid !== process.getuid?.()) throw new Error('it belongs to another user');
    // Where each user has a group of their own, new files are usually writable by that group.
    const isOpenToGroup = stats.mode & constants.S_IWGRP && stats.gid !== process.getgid?.();
    if (isOpenToGroup || stats.mode & constants.S_IWOTH) throw new Error('other users can write it');
    return readFileSync(descriptor, 'utf8').trim();
  } finally {
    closeSync(descriptor);
  }
}
