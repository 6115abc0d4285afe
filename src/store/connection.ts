import { Redis, type RedisOptions } from 'ioredis';
import { SurfError } from '../contract/errors.ts';
import { isRunId } from '../contract/ids.ts';
import type { Logger } from '../home/log.ts';
import type { Paths } from '../home/paths.ts';
import type { Settings } from '../home/settings.ts';
import { within } from '../home/time.ts';
import { keys } from './keys.ts';
import { scripts, type ScriptName } from './scripts.ts';

export type Store = Redis;

const OLDEST_REDIS = '6.2';
const MAX_RECONNECT_DELAY_MS = 250;
const REACH_TIMEOUT_MS = 6000;

/** Why a connection last failed: a wrong password or certificate looks like any other outage until it is named. */
const complaints = new WeakMap<Store, string>();

export function openStore(settings: Pick<Settings, 'redisUrl'>, paths: Pick<Paths, 'redisSocket'>, log: Logger): Store {
  const options: RedisOptions = {
    // Commands wait out an outage. Each write carries an id, so that a repeat is harmless.
    maxRetriesPerRequest: null,
    retryStrategy: (attempt) => Math.min(attempt * 20, MAX_RECONNECT_DELAY_MS),
    keepAlive: 5000,
  };
  const store = settings.redisUrl
    ? new Redis(settings.redisUrl, options)
    : new Redis({ ...options, path: paths.redisSocket });
  for (const [name, lua] of Object.entries(scripts)) store.defineCommand(`surf_${name}`, { numberOfKeys: 1, lua });

  store.on('ready', () => complaints.delete(store));
  store.on('error', ({ message }: Error) => {
    if (message !== complaints.get(store)) log.warn(`Redis: ${message}`);
    complaints.set(store, message);
  });
  return store;
}

export function runScript<Result>(
  store: Store,
  name: ScriptName,
  id: string,
  args: object,
  ...texts: string[]
): Promise<Result> {
  const script = (store as unknown as Record<string, (...args: string[]) => Promise<Result>>)[`surf_${name}`]!;
  return script.call(store, isRunId(id) ? keys.run(id) : keys.round(id), jsonForLua({ id, ...args }), ...texts);
}

/** Lua's JSON reader rejects half a surrogate pair, which a label or a page's notice may bring to a value or a name. */
function jsonForLua(value: object): string {
  // A whole pair is written as it is. Escaped backslashes are matched too, so that none is taken to begin an escape.
  return JSON.stringify(value).replaceAll(/\\\\|\\ud[89a-f]../g, (escape) => (escape === '\\\\' ? escape : '\uFFFD'));
}

/** Redis's clock, on which every stored time is. */
export async function storeTime(store: Store): Promise<number> {
  const [seconds, micros] = await store.time();
  return Number(seconds) * 1000 + Math.floor(Number(micros) / 1000);
}

export async function reachStore(store: Store, timeoutMs = REACH_TIMEOUT_MS): Promise<void> {
  await within(timeoutMs, 'Redis', store.ping()).catch(() => {
    const why = complaints.has(store) ? ` (${complaints.get(store)})` : '';
    throw new SurfError('redis_unavailable', `Redis did not answer within ${timeoutMs / 1000} s${why}.`);
  });
}

/** Commands wait out an outage, but each fails at once, with Redis's own reply, if Redis does not let us in. */
export function assertLetIn(error: unknown): void {
  if (!(error instanceof Error && /^(WRONGPASS|NOAUTH) /.test(error.message))) return;
  throw new SurfError('redis_unavailable', `Redis did not accept the password (${error.message})`, {
    hint: 'Run `surf down`, correct SURF_REDIS_URL, then run the command again.',
  });
}

/** At its `maxmemory` Redis refuses a script at its first write or not at all, so nothing is left half done. */
export function assertHadRoom(error: unknown): void {
  if (!(error instanceof Error && error.message.includes('OOM command not allowed'))) return;
  throw new SurfError('disk_full', 'Redis has reached its `maxmemory`, and refused the change.', {
    hint: 'Raise `maxmemory`, or lower SURF_RETENTION_DAYS, then run the command again.',
  });
}

/** Our scripts use `ZADD GT`. An older Redis would stop half-way through one, and a script is never rolled back. */
export async function assertRecent(store: Store): Promise<void> {
  const about = (await store.info('server').catch(assertLetIn)) ?? '';
  const [, version] = /^redis_version:(\S+)/m.exec(about) ?? [];
  if (version && version.localeCompare(OLDEST_REDIS, 'en', { numeric: true }) < 0)
    throw new SurfError('redis_unsafe', `Redis ${version} is too old: surf needs ${OLDEST_REDIS} or later.`, {
      hint: 'Install a newer Redis or Valkey, or name one in SURF_REDIS_URL. Then run `surf down`, and the command again.',
    });
}

/** Default snapshots lose writes and an LRU policy evicts records, both silently. */
export async function assertDurable(store: Store): Promise<void> {
  const required = { appendonly: 'yes', appendfsync: 'always', 'maxmemory-policy': 'noeviction' };
  const faults = await Promise.all(
    Object.entries(required).map(async ([name, wanted]) => {
      const [, value] = ((await store.config('GET', name).catch(assertLetIn)) ?? []) as string[];
      return value === wanted ? [] : `${name} is ${value ?? 'not readable'}`;
    }),
  );
  if (faults.flat().length > 0)
    throw new SurfError('redis_unsafe', `This Redis may lose rounds: ${faults.flat().join(', ')}.`);
}
