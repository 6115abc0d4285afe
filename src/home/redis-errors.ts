import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SurfError } from '../base/errors.ts';
import type { Paths } from './paths.ts';

const COPY_PREFIX = 'redis-damaged-';

/** Where the private Redis's folder is copied before a repair. */
export const damagedCopyPath = ({ home }: Paths): string =>
  join(home, COPY_PREFIX + new Date().toISOString().replaceAll(/[-:]|\..*/g, ''));

/** The copies of the private Redis's folder from before repairs, oldest first. */
export function damagedCopies({ home }: Paths): string[] {
  const names = existsSync(home) ? readdirSync(home) : [];
  return names.flatMap((name) => (name.startsWith(COPY_PREFIX) ? join(home, name) : [])).toSorted();
}

/** The error for a private Redis that has failed to start, with its own reason. */
export function redisFailure(paths: Paths): SurfError | undefined {
  if (!existsSync(paths.redisFailure)) return undefined;
  const reason = readFileSync(paths.redisFailure, 'utf8');
  return new SurfError('redis_unavailable', `The private Redis cannot start: ${reason}`, {
    hint: `Put that right; it is tried again every second. If its data are past repair, move ${paths.redisData} away and run \`surf down\`: the home's copies of the rounds are then put back.`,
  });
}
