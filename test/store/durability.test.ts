import { expect, onTestFinished, test, vi } from 'vitest';
import { assertDurable, assertSupportedVersion } from '../../src/store/connection.ts';
import { pathTo, proven } from '../machine/rounds.ts';
import { durableFlags, spawnRedis, startRedis, type RedisOptions } from '../support/redis.ts';
import { connect, Rounds } from './fixtures.ts';

async function check(options: RedisOptions): Promise<void> {
  const redis = await startRedis(options);
  onTestFinished(redis.stop);
  using store = connect(redis.url);
  await assertDurable(store);
}

test("compose.yaml's Redis is accepted, with a password too", async () => {
  await expect(check({ password: 'p@ss/word' })).resolves.toBeUndefined();
});

test.for([
  ['appendonly is no', ['--appendonly', 'no']],
  ['appendfsync is everysec', ['--appendfsync', 'everysec']],
  ['maxmemory-policy is allkeys-lru', ['--maxmemory-policy', 'allkeys-lru']],
  ['appendonly is not readable', ['--rename-command', 'CONFIG', 'HIDDEN']],
] as const)('a Redis whose %s is refused', async ([fault, flags]) => {
  await expect(check({ flags: [...durableFlags, ...flags] })).rejects.toMatchObject({
    failure: { code: 'redis_unsafe' },
    message: expect.stringContaining(fault),
  });
});

test('a Redis older than 6.0 is refused', async () => {
  const redis = await startRedis();
  onTestFinished(redis.stop);
  using store = connect(redis.url);
  const about = await store.info('server');
  const checkAs = (version: string): Promise<void> => {
    vi.spyOn(store, 'info').mockResolvedValueOnce(about.replace(/(?<=redis_version:)\S+/, version));
    return assertSupportedVersion(store);
  };

  await expect(checkAs('5.0.14')).rejects.toThrow('Redis 5.0.14 is too old');
  for (const version of ['6.0.16', '6.2.0', '7.0.15', '10.0.1'])
    await expect(checkAs(version)).resolves.toBeUndefined();
});

test('a commit outlives the death of Redis, and the next waits for its return', async () => {
  const redis = await spawnRedis();
  onTestFinished(redis.stop);
  using store = connect(redis.url);
  const rounds = new Rounds(store);
  await rounds.add('r1', pathTo.sending);

  await redis.kill();
  const [round] = await Promise.all([rounds.play('r1', proven), redis.start()]);

  expect(round).toMatchObject({ step: 'awaiting', sent: 'yes' });
});
