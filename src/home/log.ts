import { renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { destination, pino, type Logger } from 'pino';
import type { Paths } from './paths.ts';

export type { Logger };

const MAX_LOG_BYTES = 10 * 1024 * 1024;
const ROTATION_CHECK_MS = 60_000;
/** How much of the log may wait in memory while the disk is full. */
const MAX_BUFFERED_BYTES = 1024 * 1024;

/** Opens a process's log, `NAME.log`. A full one is rotated to `NAME.log.1`. */
export function openLog(paths: Paths, name: string): Logger {
  const file = join(paths.logs, `${name}.log`);
  const stream = destination({ dest: file, sync: true, mode: 0o600, maxLength: MAX_BUFFERED_BYTES });
  stream.on('error', () => {}); // A full disk must not end the process that it cannot log for.
  setInterval(() => {
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) < MAX_LOG_BYTES) return;
    renameSync(file, `${file}.1`);
    stream.reopen();
  }, ROTATION_CHECK_MS).unref();
  return pino({ name, base: { pid: process.pid } }, stream);
}
