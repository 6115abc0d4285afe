import { storeTime, type Store } from './connection.ts';
import { keys } from './keys.ts';

export async function isBlobUsed(store: Store, hash: string): Promise<boolean> {
  const users = keys.blobUsers(hash);
  return (await store.exists(users)) === 1 || store.home.archive.index.named(users).length > 0;
}

export async function writeSharedBlob(store: Store, hash: string, content: Buffer): Promise<void> {
  await store.zadd(keys.sharedBlobs, await storeTime(store), hash);
  await store.set(keys.blob(hash), content, 'NX');
}

export function readSharedBlob(store: Store, hash: string): Promise<Buffer | null> {
  return store.getBuffer(keys.blob(hash));
}

/** Drops a shared file that no round names. It is one script, since a new round may be sharing the same bytes. */
const DROP_IF_UNUSED = `
if redis.call('EXISTS', KEYS[1]) == 0 and tonumber(redis.call('ZSCORE', KEYS[2], ARGV[1]) or 0) <= tonumber(ARGV[2]) then
  redis.call('DEL', KEYS[3])
  redis.call('ZREM', KEYS[2], ARGV[1])
end`;

/** Drops the copies that were shared more than `graceMs` ago, and that no round names. */
export async function sweepSharedBlobs(store: Store, graceMs: number): Promise<void> {
  const before = (await storeTime(store)) - graceMs;
  for (const hash of await store.zrangebyscore(keys.sharedBlobs, '-inf', before))
    await store.eval(DROP_IF_UNUSED, 3, keys.blobUsers(hash), keys.sharedBlobs, keys.blob(hash), hash, before);
}
