import { Redis, type RedisOptions } from 'ioredis';
import { SurfError } from '../base/errors.ts';
import { poll } from '../base/poll.ts';
import { isAtLeast } from '../base/versions.ts';
import { Archive } from './archive.ts';
import { machineName } from '../home/machine.ts';
import type { Paths } from '../home/paths.ts';
import { redisFailure } from '../home/redis-errors.ts';
import { OLDEST_REDIS } from '../home/redis-server.ts';
import type { Settings } from '../home/settings.ts';
import { rememberStore } from '../home/store-address.ts';
import { withTimeout } from '../base/time.ts';
import { WriteCount, type Writer } from '../home/write-count.ts';
import { keys } from './keys.ts';
import { countedScripts, plainScripts, type ScriptName } from './scripts.ts';
import { SearchIndex } from './search-index.ts';

/** A connection to Redis, with the part of the store that is in this machine's home. */
export type Store = Redis & { readonly home: StoreHome };

interface StoreHome {
  paths: Paths;
  machine: string;
  /** Other machines may be using this Redis. */
  isShared: boolean;
  archive: Archive;
  search: SearchIndex;
  /** Absent on the connection that repairs a loss, whose writes are neither held back nor counted. */
  writeCount: WriteCount | undefined;
  /** Ends this process if the home has been removed, so that it takes on nothing more. */
  exitIfRemoved: () => void;
  /** Notes that this is the Redis that the home uses. */
  remember: () => void;
}

interface StoreOptions {
  writer?: Writer;
  exitIfRemoved?: () => void;
}

const MAX_RECONNECT_DELAY_MS = 250;
const REACH_TIMEOUT_MS = 6000;
/** A connection that owes a reply for this long is replaced. It must be longer than any blocking command. */
export const SILENCE_MS = 20_000;
const PING_EVERY_MS = 4000;
const REPAIR_POLL_MS = 200;

/** Why a connection last failed: a wrong password or certificate looks like any other outage until it is named. */
const lastErrors = new WeakMap<Store, string>();

export function openStore(
  { redisUrl }: Pick<Settings, 'redisUrl'>,
  paths: Paths,
  log: { warn(message: string): void },
  { writer, exitIfRemoved = () => {} }: StoreOptions = {},
): Store {
  const options: RedisOptions = {
    // Commands wait out an outage. Each write carries an id, so that a repeat is harmless.
    maxRetriesPerRequest: null,
    retryStrategy: (attempt) => Math.min(attempt * 20, MAX_RECONNECT_DELAY_MS),
    keepAlive: 5000,
  };
  const redis = redisUrl
    ? new Redis(redisUrl, { ...options, socketTimeout: SILENCE_MS })
    : new Redis({ ...options, path: paths.redisSocket });
  const home: StoreHome = {
    paths,
    machine: machineName(paths),
    isShared: !!redisUrl,
    archive: new Archive(paths),
    search: new SearchIndex({ redisUrl, paths }),
    writeCount: writer && new WriteCount(paths, writer),
    exitIfRemoved,
    remember: () => rememberStore(paths, redisUrl),
  };
  const store = Object.assign(redis, { home });
  for (const [name, lua] of Object.entries({ ...plainScripts, ...countedScripts }))
    store.defineCommand(`surf_${name}`, { numberOfKeys: 1, lua });

  keepPinging(store);
  store.on('ready', () => lastErrors.delete(store));
  store.on('error', ({ message }: Error) => {
    if (message !== lastErrors.get(store)) log.warn(`Redis: ${message}`);
    lastErrors.set(store, message);
  });
  return store;
}

/** Pings an idle network connection, since only one that owes a reply can be found to be dead. */
export function keepPinging(connection: Redis): void {
  if (!connection.options.socketTimeout) return;
  const ping = (): unknown => connection.status === 'ready' && connection.ping().catch(() => {});
  const timer = setInterval(ping, PING_EVERY_MS).unref();
  connection.once('end', () => clearInterval(timer));
}

/** Runs one of `scripts.ts`. A script that writes waits while Redis lacks confirmed writes: see `repair.ts`. */
export async function runScript<Result>(
  store: Store,
  name: ScriptName,
  id: string,
  args: object,
  ...texts: string[]
): Promise<Result> {
  const script = (store as unknown as Record<string, (...args: string[]) => Promise<unknown>>)[`surf_${name}`]!;
  const given = [keys.record(id), jsonForLua({ id, ...args }), ...texts];
  if (name in plainScripts) return script.call(store, ...given) as Promise<Result>;
  const { machine, writeCount, exitIfRemoved } = store.home;
  const run = () => {
    exitIfRemoved();
    const guard = [writeCount ? keys.writeCount(machine) : '', String(writeCount?.read() ?? 0)];
    return script.call(store, ...given, ...guard) as Promise<[count: number, result: Result] | null>;
  };
  // The script gives null while Redis awaits repair.
  const [count, result] = (await poll(run, { timeoutMs: Infinity, intervalMs: REPAIR_POLL_MS }))!;
  if (count > 0) {
    writeCount!.note(count);
    store.home.remember();
  }
  return result;
}

/** JSON with lone surrogates replaced. Lua's reader rejects them, and a label or a page's text may have one. */
function jsonForLua(value: object): string {
  // A whole pair is written as it is. Escaped backslashes are matched too, so that none is taken to begin an escape.
  return JSON.stringify(value).replaceAll(/\\\\|\\ud[89a-f]../g, (escape) => (escape === '\\\\' ? escape : '\uFFFD'));
}

/** The members of these sorted sets with their scores, lowest first. Redis 6.0 has no `ZUNION`. */
export async function unionOf(store: Store, sets: string[]): Promise<[member: string, score: number][]> {
  const flat = (await runScript<string[][]>(store, 'ranges', '', { sets })).flat();
  const scores = new Map(flat.flatMap((member, at) => (at % 2 === 0 ? [[member, Number(flat[at + 1])] as const] : [])));
  return [...scores].toSorted(([, one], [, other]) => one - other);
}

/** Redis's clock, on which every stored time is. */
export async function storeTime(store: Store): Promise<number> {
  const [seconds, micros] = await store.time();
  return Number(seconds) * 1000 + Math.floor(Number(micros) / 1000);
}

export async function reachStore(store: Store, timeoutMs = REACH_TIMEOUT_MS): Promise<void> {
  await withTimeout(timeoutMs, 'Redis', store.ping()).catch(() => {
    const why = lastErrors.has(store) ? ` (${lastErrors.get(store)})` : '';
    const message = `Redis did not answer within ${timeoutMs / 1000} s${why}.`;
    if (store.home.isShared) throw new SurfError('redis_unavailable', message);
    throw (
      redisFailure(store.home.paths) ??
      new SurfError('redis_unavailable', message, { hint: 'Run the command again, or see why: surf logs' })
    );
  });
}

/** Explains an error that is Redis's refusal of the password. Unlike an outage, that fails each command at once. */
export function assertAuthenticated(error: unknown): void {
  if (!(error instanceof Error && /^(WRONGPASS|NOAUTH) /.test(error.message))) return;
  throw new SurfError('redis_unavailable', `Redis did not accept the password (${error.message})`, {
    hint: 'Run `surf down`, correct SURF_REDIS_URL, then run the command again.',
  });
}

/**
 * Explains an error that is Redis's `maxmemory`. A script fails at its first write or not at all, so none is half done.
 */
export function assertNotOutOfMemory(error: unknown): void {
  if (!(error instanceof Error && error.message.includes('OOM command not allowed'))) return;
  throw new SurfError('disk_full', 'Redis has reached its `maxmemory`, and refused the change.', {
    hint: 'Raise `maxmemory`, or lower SURF_ARCHIVE_AFTER_DAYS, then run the command again.',
  });
}

const clusterRefusal = (): SurfError =>
  new SurfError('redis_unsafe', 'SURF_REDIS_URL names a Redis Cluster, which surf does not support.', {
    hint: 'Run `surf down`. Then name a single server (`cluster-enabled no`), or unset it to use a private one.',
  });

/** Explains an error that only a node of a cluster gives. */
export function assertNotFromCluster(error: unknown): void {
  if (error instanceof Error && /^(MOVED|ASK|CLUSTERDOWN|CROSSSLOT|TRYAGAIN) /.test(error.message))
    throw clusterRefusal();
}

/** Refuses a cluster, and a Redis that lacks commands. Either could stop a script half-way, which is never rolled back. */
export async function assertSupportedVersion(store: Store): Promise<void> {
  const about = (await store.info('server').catch(assertAuthenticated)) ?? '';
  if (/^(redis|server)_mode:cluster/m.test(about)) throw clusterRefusal();
  const [, version] = /^redis_version:(\S+)/m.exec(about) ?? [];
  if (version && !isAtLeast(version, OLDEST_REDIS))
    throw new SurfError('redis_unsafe', `Redis ${version} is too old: surf needs ${OLDEST_REDIS} or later.`, {
      hint: 'Install a newer Redis or Valkey, or name one in SURF_REDIS_URL. Then run `surf down`, and the command again.',
    });
}

/** Refuses a Redis that can silently lose records: default snapshots lose writes, and an LRU policy evicts keys. */
export async function assertDurable(store: Store): Promise<void> {
  const required = { appendonly: 'yes', appendfsync: 'always', 'maxmemory-policy': 'noeviction' };
  const faults = await Promise.all(
    Object.entries(required).map(async ([name, wanted]) => {
      const [, value] = ((await store.config('GET', name).catch(assertAuthenticated)) ?? []) as string[];
      return value === wanted ? [] : `${name} is ${value ?? 'not readable'}`;
    }),
  );
  if (faults.flat().length > 0)
    throw new SurfError('redis_unsafe', `This Redis may lose rounds: ${faults.flat().join(', ')}.`);
}
