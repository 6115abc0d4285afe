import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Redis } from 'ioredis';
import { describe, expect, onTestFinished } from 'vitest';
import { isAtLeast } from '../../src/base/versions.ts';
import { damagedCopies } from '../../src/home/redis-errors.ts';
import { appendOnlyFile, findRedis } from '../../src/home/redis-server.ts';
import { test } from '../support/fixtures.ts';
import { fetchProgram } from '../support/peers.ts';
import { durableFlags, freePort, spawnRedis } from '../support/redis.ts';
import { storedFiles } from '../support/stored-files.ts';
import type { World } from '../support/world.ts';
import { settledRun, startRun } from '../workflows/support.ts';
import { programsWithout, replace, scratchFolder } from './support.ts';

const servers = {
  redis: fetchProgram('redis-server>=8', 'redis-server', 'redis'),
  valkey: fetchProgram('valkey-server>=9', 'valkey-server', 'valkey'),
  'redis 7.2': fetchProgram('redis-server=7.2', 'redis-server', 'redis-7.2'),
  'redis 6.2': fetchProgram('redis-server=6.2.5', 'redis-server', 'redis-6.2'),
};
type Server = keyof typeof servers;

const pathWith = (...names: Server[]) => ({
  PATH: [...names.map((name) => dirname(servers[name]!)), programsWithout(/^(redis|valkey)-/)].join(':'),
});

const dataOf = ({ paths }: World) => storedFiles(paths.redisData);

describe.runIf(servers.redis)("with conda-forge's servers, which need micromamba", () => {
  test.for(Object.keys(servers) as Server[])(
    '%s runs a round in a locale that is not installed, and its damaged file is repaired',
    async (name, { ownWorld, prompt }) => {
      const world = await ownWorld({ env: { ...pathWith(name), LANG: 'en_NL.UTF-8', LC_ALL: 'en_NL.UTF-8' } });
      const { id, response } = await world.ended(await world.ask(prompt));
      await replace(world, 'redis');
      expect(await world.ended(id)).toMatchObject({ response: `You said: ${prompt}` });

      await world.surf(['down']);
      const file = appendOnlyFile(world.paths).replace(/manifest$/, '1.incr.aof');
      writeFileSync(file, Buffer.alloc(4096), { flag: 'a' });
      expect(await world.surf(['result', id])).toMatchObject({ code: 0, stdout: `${response}\n` });
      expect(damagedCopies(world.paths)).toHaveLength(1);
    },
  );

  test.for([
    ['redis', 'valkey', /written by Redis \d.+read by Valkey \d/],
    ['valkey', 'redis', /written by Valkey \d.+read by Redis \d/],
    ['redis', 'redis 7.2', /written by Redis \d.+read by Redis 7\.2/],
    ['redis 7.2', 'redis 6.2', /written by Redis 7\.2.+read by Redis 6\.2/],
  ] as const)(
    "%s's data are kept from %s, and opened once it is back",
    async ([writer, other, message], { ownWorld, prompt }) => {
      const world = await ownWorld({ env: pathWith(writer) });
      const { id, response } = await world.ended(await world.ask(prompt));
      await world.surf(['down']);
      const before = dataOf(world);

      const refused = await world.surf(['result', id, '--json'], { env: pathWith(other) });
      const doctor = await world.surf(['doctor'], { env: pathWith(other) });

      expect(refused.json.error).toMatchObject({ code: 'redis_missing', message: expect.stringMatching(message) });
      expect(doctor.stdout).toMatch(message);
      expect([dataOf(world), damagedCopies(world.paths)]).toEqual([before, []]);
      expect(await world.surf(['result', id], { env: pathWith(other, writer) })).toMatchObject({
        stdout: `${response}\n`,
        stderr: '',
      });
    },
  );

  test('a home moves up from Redis 6 to 7 and on to Valkey', async ({ ownWorld, prompt }) => {
    const world = await ownWorld({ env: pathWith('redis 6.2') });
    const { id, response } = await world.ended(await world.ask(prompt));
    for (const name of ['redis 7.2', 'valkey'] as const) {
      await world.surf(['down']);
      expect(await world.surf(['result', id], { env: pathWith(name) })).toMatchObject({
        stdout: `${response}\n`,
        stderr: '',
      });
    }
  });
});

// No registry here has Redis 6.0 itself. Redis 7 says in which version each command and option was added.
test('no command or option that the engine uses is newer than Redis 6.0', async ({ ownWorld, prompt, skip }) => {
  skip(
    !isAtLeast(/v=(\S+)/.exec(execFileSync(findRedis(), ['--version'], { encoding: 'utf8' }))![1]!, '7'),
    'Needs Redis 7.',
  );
  const server = await spawnRedis();
  const redis = new Redis(server.url, { protocol: 2 });
  const monitor = await redis.monitor();
  onTestFinished(async () => {
    for (const connection of [monitor, redis]) connection.disconnect();
    await server.stop();
  });
  const calls: string[][] = [];
  monitor.on('monitor', (_time, args: string[]) => calls.push(args.map((word) => word.toUpperCase())));
  const world = await ownWorld({ env: { SURF_REDIS_URL: server.url } });
  const { id } = await world.ended(await world.ask(prompt));
  await settledRun(world, await startRun(world, [{ tool: 'ask', args: { prompt: 'Step.' } }]));
  const backup = join(scratchFolder(), 'backup');
  for (const args of [
    ['rounds'],
    ['account'],
    ['doctor'],
    ['reap'],
    ['backup', backup],
    ['delete', id],
    ['restore', backup],
  ])
    expect(await world.surf(args), args[0]).toMatchObject({ code: 0 });
  await world.surf(['down']);
  await redis.echo('end');
  await expect.poll(() => calls.at(-1)).toEqual(['ECHO', 'END']);

  const fieldsOf = (flat: any[]): any =>
    Object.fromEntries(flat.flatMap((key, at) => (at % 2 ? [] : [[key, flat[at + 1]]])));
  const isNew = ({ since = '1' }) => isAtLeast(since, '6.1');
  const newWordsIn = (parent: any, isInNew = false): string[] =>
    (parent.arguments ?? [])
      .map(fieldsOf)
      .flatMap((one: any) => [
        ...((isInNew || isNew(one)) && one.token ? [one.token] : []),
        ...newWordsIn(one, isInNew || isNew(one)),
      ]);
  const used = calls.splice(0);
  const docs = fieldsOf((await redis.call('COMMAND', 'DOCS')) as any[]);
  const tooNew = used.flatMap(([name, ...words]) => {
    const about = fieldsOf(docs[name!.toLowerCase()]);
    return isNew(about) ? name : newWordsIn(about).flatMap((word) => (words.includes(word) ? `${name} ${word}` : []));
  });
  expect(used.length).toBeGreaterThan(500);
  expect(new Set(tooNew)).toEqual(new Set());
});

test.for([
  ['no slot', []],
  ['every slot', Array.from({ length: 16_384 }, (_, slot) => slot)],
] as const)('a node of a Redis Cluster that has %s is refused by name', async ([, slots], { ownWorld, prompt }) => {
  const server = await spawnRedis([
    ...durableFlags,
    '--cluster-enabled',
    'yes',
    '--cluster-port',
    String(await freePort()),
  ]);
  const redis = new Redis(server.url);
  onTestFinished(async () => (redis.disconnect(), server.stop()));
  if (slots.length > 0) {
    await redis.cluster('ADDSLOTS', ...slots);
    await expect.poll(() => redis.cluster('INFO')).toContain('cluster_state:ok');
  }
  const world = await ownWorld({ cold: true, env: { SURF_REDIS_URL: server.url } });

  for (const args of [['ask', prompt], ['up']])
    expect(await world.surf(args)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/redis_unsafe.+Redis Cluster/),
    });
  expect((await world.surf(['doctor'])).stdout).toContain('Redis Cluster');
  expect(world.sends(prompt)).toEqual([]);
});
