import { statfs } from 'node:fs/promises';
import { SurfError } from '../../base/errors.ts';
import { assertDurable, assertSupportedVersion } from '../../store/connection.ts';
import type { Call } from '../services.ts';

/**
 * Refuses new work on a Redis that is old or not durable, or when the disk is nearly full. Redis exits when it cannot
 * write, so new rounds stop while the running ones still have room to finish.
 */
export async function assertStoreIsSafe({ settings, paths, store }: Call): Promise<void> {
  if (settings.redisUrl && !settings.allowUnsafeRedis) await assertDurable(store);
  const [{ bavail, bsize }] = await Promise.all([statfs(paths.home), assertSupportedVersion(store)]);
  const freeMegabytes = Math.floor((bavail * bsize) / 1024 / 1024);
  if (freeMegabytes >= settings.minFreeMegabytes) return;
  throw new SurfError(
    'disk_full',
    `Only ${freeMegabytes} MB are free in ${paths.home}; new rounds need ${settings.minFreeMegabytes} MB (SURF_MIN_FREE_MB).`,
  );
}
