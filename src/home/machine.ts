import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import writeFileAtomic from 'write-file-atomic';
import type { Paths } from './paths.ts';

/** This home's permanent name in Redis. The home's first browser profile has the same name. */
export function machineName(paths: Paths): string {
  if (!existsSync(paths.machineName)) {
    const host = hostname()
      .toLowerCase()
      .split('.')[0]
      ?.replaceAll(/[^a-z0-9-]/g, '')
      .slice(0, 20);
    writeFileAtomic.sync(paths.machineName, `${host}-${randomBytes(3).toString('hex')}\n`);
  }
  return readFileSync(paths.machineName, 'utf8').trim();
}
