import { spawnSync } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { errnoOf } from '../base/errors.ts';

/*
 * Locks that the kernel holds (flock), and so frees however their holder ends. A child that is given the descriptor
 * holds the lock too. Node has no call for this: macOS locks a file as it opens it, and Linux has the program `flock`.
 */

/** O_SHLOCK and O_EXLOCK of macOS's <fcntl.h>. */
const DARWIN_FLAGS = { shared: 0x10, exclusive: 0x20 };
/** The exit code of `flock -n` for a file that is locked. */
const CONFLICT = 1;

/**
 * Locks a file or folder without waiting. Returns the descriptor that holds the lock, `busy` if another has it, or
 * undefined if the path is missing or cannot be locked here.
 */
export function tryLock(path: string, kind: 'shared' | 'exclusive'): number | 'busy' | undefined {
  const isMac = process.platform === 'darwin';
  let descriptor: number;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | (isMac ? DARWIN_FLAGS[kind] : 0));
  } catch (error) {
    return errnoOf(error) === 'EAGAIN' ? 'busy' : undefined;
  }
  const { status, error } = spawnSync('flock', ['-n', kind === 'shared' ? '-s' : '-x', '3'], {
    // A Mac may have another program of that name on its PATH.
    env: { PATH: `/usr/bin:/bin${isMac ? '' : `:${process.env.PATH}`}` },
    stdio: ['ignore', 'ignore', 'ignore', descriptor],
  });
  if (status === 0 || (isMac && error)) return descriptor;
  closeSync(descriptor);
  return status === CONFLICT ? 'busy' : undefined;
}

/** Whether a process holds an exclusive lock on the file. Undefined if that cannot be told. */
export function isLocked(path: string): boolean | undefined {
  const lock = tryLock(path, 'shared');
  if (typeof lock === 'number') closeSync(lock);
  return lock === undefined ? undefined : lock === 'busy';
}
