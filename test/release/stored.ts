import { isUtf8 } from 'node:buffer';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Redis } from 'ioredis';
import { DAY_MS } from '../../src/base/time.ts';
import { launchRedis } from '../../src/daemon/supervisor/redis.ts';
import { makeHome, type Paths } from '../../src/home/paths.ts';
import type { World } from '../support/world.ts';

/** Each key as the commands that make it again, each without the key. */
export type Keys = Record<string, string[][]>;
export type Files = Record<string, { text: string } | { base64: string }>;

async function commandsFor(redis: Redis, key: string): Promise<string[][]> {
  const type = await redis.type(key);
  switch (type) {
    case 'string':
      return [['SET', (await redis.get(key))!]];
    case 'hash':
      return [['HSET', ...Object.entries(await redis.hgetall(key)).flat()]];
    case 'list':
      return [['RPUSH', ...(await redis.lrange(key, 0, -1))]];
    case 'set':
      return [['SADD', ...(await redis.smembers(key))]];
    case 'zset':
      return [['ZADD', ...(await redis.zrange(key, '0', '-1', 'WITHSCORES')).toReversed()]];
    case 'stream':
      return (await redis.xrange(key, '-', '+')).map(([id, fields]) => ['XADD', id, ...fields]);
    default:
      throw new Error(`${key} is a ${type}, which a pin cannot hold yet.`);
  }
}

/** But for those that expire within a week: they will have, by the time that a later release opens the home. */
export async function dumpKeys(redis: Redis): Promise<Keys> {
  const keys: Keys = {};
  for (const key of (await redis.keys('*')).toSorted()) {
    const leftMs = await redis.pttl(key);
    if (leftMs === -1 || leftMs > 7 * DAY_MS) keys[key] = await commandsFor(redis, key);
  }
  return keys;
}

/** Into the home's own Redis, which is then stopped for the engine to start. */
export async function loadKeys(paths: Paths, keys: Keys): Promise<void> {
  makeHome(paths);
  const server = launchRedis(paths);
  const exited = once(server, 'exit');
  const redis = new Redis({ path: paths.redisSocket, maxRetriesPerRequest: null }).on('error', () => {});
  try {
    await Promise.all(
      Object.entries(keys).flatMap(([key, commands]) =>
        commands.map(([name, ...args]) => redis.call(name!, key, ...args)),
      ),
    );
  } finally {
    redis.disconnect();
    server.kill();
    await exited;
  }
}

/** What is of no use to another machine, the token and the host's key. */
const NOT_KEPT = /^((run|logs|redis|browser|search)\/|dashboard\.json|remote\/host\.json)/;
/** Stands for the caller's folder, which a batch's record names. */
const FOLDER = '<the folder>';

export function dumpFiles({ paths: { home }, folder }: World): Files {
  const names = readdirSync(home, { recursive: true, encoding: 'utf8' }).filter(
    (name) => !NOT_KEPT.test(name) && statSync(join(home, name)).isFile(),
  );
  return Object.fromEntries(
    names.toSorted().map((name) => {
      const bytes = readFileSync(join(home, name));
      return [
        name,
        isUtf8(bytes) ? { text: bytes.toString().replaceAll(folder, FOLDER) } : { base64: bytes.toString('base64') },
      ];
    }),
  );
}

export function loadFiles({ paths: { home }, folder }: World, files: Files): void {
  for (const [name, file] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true, mode: 0o700 });
    writeFileSync(
      join(home, name),
      'text' in file ? file.text.replaceAll(FOLDER, folder) : Buffer.from(file.base64, 'base64'),
    );
  }
}
