import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { SurfError } from '../base/errors.ts';
import type { Paths } from './paths.ts';

/* The home remembers which Redis has its rounds: in another, no key would be known, and a prompt would be sent twice. */

const PRIVATE = 'its private Redis';
const EXTERNAL = 'an external Redis';

const fileOf = (paths: Paths): string => join(paths.store, 'address');
const remembered = (paths: Paths): string => (existsSync(fileOf(paths)) ? readFileSync(fileOf(paths), 'utf8') : '');

function note(paths: Paths, address: string): void {
  mkdirSync(paths.store, { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(fileOf(paths), address);
}

/** What identifies a Redis. The user, password and TLS are left out, since they may change while the data stay. */
function addressOf(redisUrl: string | null): string {
  if (!redisUrl) return PRIVATE;
  const { hostname, port, pathname } = new URL(redisUrl);
  return `the Redis at ${hostname.toLowerCase()}:${port || 6379}/${pathname.slice(1) || 0}`;
}

/** Records which Redis the home uses. Call it once that holds something, so that a mistyped address is not recorded. */
export function rememberStore(paths: Paths, redisUrl: string | null): void {
  if (!remembered(paths)) note(paths, addressOf(redisUrl));
}

export function forgetStore(paths: Paths): void {
  if (existsSync(paths.home)) note(paths, '');
}

/**
 * Whether a home with no recorded address has used an external Redis: it has receipts, but no Redis data of its own.
 */
function hasUsedExternal(paths: Paths): boolean {
  const hasFiles = (folder: string): boolean => existsSync(folder) && readdirSync(folder).length > 0;
  return !existsSync(fileOf(paths)) && !hasFiles(paths.redisData) && hasFiles(paths.receipts);
}

/**
 * The round of the latest receipt, in a home with no recorded address (as from 0.1.0). The right Redis has that round.
 */
export function latestRoundIfNoAddress(paths: Paths): string | undefined {
  if (existsSync(fileOf(paths)) || !existsSync(paths.receipts)) return undefined;
  const receipts = readdirSync(paths.receipts).flatMap((id) => {
    const file = join(paths.receipts, id, 'receipt.json');
    return existsSync(file) ? { id, writtenAt: statSync(file).mtimeMs } : [];
  });
  return receipts.toSorted((one, other) => one.writtenAt - other.writtenAt).at(-1)?.id;
}

export function assertSameStore(paths: Paths, redisUrl: string | null): void {
  const before = !redisUrl && hasUsedExternal(paths) ? EXTERNAL : remembered(paths);
  const now = addressOf(redisUrl);
  if (!before || before === now) return;
  const remedy = before === PRIVATE ? 'Unset SURF_REDIS_URL.' : 'Set SURF_REDIS_URL as it was, best in config.json.';
  throw new SurfError('store_changed', `This home keeps its rounds in ${before}, but would now start with ${now}.`, {
    hint: `${remedy} To change stores on purpose, first run: surf down --forget-store`,
  });
}
