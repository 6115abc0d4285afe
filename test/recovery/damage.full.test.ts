import {
  appendFileSync,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { isAlive } from '../../src/home/processes.ts';
import { damagedCopies } from '../../src/home/redis-errors.ts';
import { nameOf } from '../fleet/support.ts';
import { connect } from '../store/fixtures.ts';
import { test } from '../support/fixtures.ts';
import { spawnRedis } from '../support/redis.ts';
import { startRelay } from '../support/relay.ts';
import { stalledRound } from '../support/stories.ts';
import type { World } from '../support/world.ts';
import { settledRun, startRun } from '../workflows/support.ts';

const AOF = join('appendonlydir', 'appendonly.aof.1.incr.aof');
const aofOf = ({ paths }: World): string => join(paths.redisData, AOF);
const roles = ['supervisor', 'daemon', 'worker', 'redis'] as const;

async function ownRedis() {
  const redis = await spawnRedis();
  onTestFinished(() => redis.stop());
  return redis;
}

test('zeros at the end of the append-only file are repaired, with a copy and a word', async ({ ownWorld, prompt }) => {
  const world = await ownWorld();
  const { id, response } = await world.ended(await world.ask(prompt));
  await world.surf(['down']);
  appendFileSync(aofOf(world), Buffer.alloc(4096));
  const damaged = readFileSync(aofOf(world));

  const result = await world.surf(['result', id]);

  const copies = damagedCopies(world.paths);
  expect(result).toMatchObject({ code: 0, stdout: `${response}\n`, stderr: expect.stringContaining(copies[0]!) });
  expect(copies.map((copy) => readFileSync(join(copy, AOF)).equals(damaged))).toEqual([true]);
  expect((await world.surf(['doctor'])).stdout).toContain('have been repaired');
});

test.for([
  ['between two commands', 0, 'down'],
  ['inside a command', 20, 'down'],
  ['under a running engine', 0, 'crash'],
] as const)('nothing is sent twice after a cut %s', async ([, extra, stop], { ownWorld }) => {
  const world = await ownWorld();
  const output = join(world.folder, 'ended.md');
  await world.call('account', { action: 'pause' });
  const ended = await world.ask('Ended.', { output });
  const running = await world.ask('Running.');
  world.site.script('Running.', { steps: [{ kind: 'pause', until: new Promise(() => {}) }] });
  const steps = [{ tool: 'ask', args: { prompt: 'Step.' } }];
  const run = await startRun(world, steps, { key: 'run' });
  const sleeping = await startRun(world, [{ sleep: '1h' }]);
  const length = statSync(aofOf(world)).size;
  await world.call('account', { action: 'resume' });
  const later = await world.ask('Later.', { key: 'later' });
  await Promise.all([world.ended(ended), world.ended(later), settledRun(world, run)]);
  await expect.poll(() => world.sends('Running.')).toHaveLength(1);
  writeFileSync(output, 'Edited.');

  if (stop === 'down') await world.surf(['down']);
  else world.signal('redis', 'SIGSTOP');
  truncateSync(aofOf(world), length + extra);
  if (stop === 'crash') world.signal('redis', 'SIGKILL');
  expect((await world.surf(['up'])).stderr).toContain('have been repaired');
  await world.call('account', { action: 'resume' });

  expect(await world.ended(ended)).toMatchObject({ response: 'You said: Ended.' });
  expect(await world.settled(running)).toMatchObject({ state: 'needs_human', sent: 'unknown' });
  expect(await world.ask('Later.', { key: 'later' })).toBe(later);
  expect(await startRun(world, steps, { key: 'run' })).toBe(run);
  expect(await settledRun(world, run)).toMatchObject({ state: 'completed' });
  expect(await settledRun(world, sleeping)).toMatchObject({ state: 'needs_human' });
  expect(await world.ended(await world.ask('New.'))).toMatchObject({ state: 'captured' });
  expect(['Ended.', 'Running.', 'Step.', 'Later.'].map((prompt) => world.sends(prompt).length)).toEqual([1, 1, 1, 1]);
  expect(readFileSync(output, 'utf8')).toBe('Edited.');
});

test("a Redis that cannot start gives its own reason, and the home's copies outlast its data", async ({
  ownWorld,
  prompt,
}) => {
  const world = await ownWorld();
  const { id, response } = await world.ended(await world.ask(prompt));
  await world.surf(['down']);
  writeFileSync(join(world.paths.redisData, 'appendonlydir', 'appendonly.aof.manifest'), 'rubbish\n');

  const [result, doctor] = await Promise.all([world.surf(['result', id, '--json']), world.surf(['doctor', '--json'])]);

  const reason = expect.stringContaining('Invalid AOF manifest');
  expect(result.json.error).toMatchObject({ code: 'redis_unavailable', message: reason });
  expect(result.json.error.hint).not.toContain('SURF_REDIS_URL');
  expect(doctor.json.checks).toContainEqual(expect.objectContaining({ name: 'redis', ok: false, detail: reason }));

  renameSync(world.paths.redisData, join(world.folder, 'past-repair'));
  await world.surf(['down']);
  expect((await world.surf(['result', id])).stdout).toBe(`${response}\n`);
});

test('a home does not change its store unless it is told to', async ({ ownWorld, prompt }) => {
  const redis = await ownRedis();
  const world = await ownWorld({ env: { SURF_REDIS_URL: redis.url } });
  const ask = (url: string | undefined) =>
    world.surf(['ask', prompt, '--key', 'k', '--json'], { env: { SURF_REDIS_URL: url } });
  const { id } = (await ask(redis.url)).json;
  await world.surf(['down']);

  for (const url of [undefined, `${redis.url}/1`]) expect((await ask(url)).json.error.code).toBe('store_changed');
  expect(world.processOf('supervisor')).toBeUndefined();
  // As 0.1.0 left a home.
  for (const folder of [world.paths.store, world.paths.archive]) rmSync(folder, { recursive: true });
  expect((await ask(undefined)).json.error.code).toBe('store_changed');
  expect((await ask(`${redis.url}/0`)).json.id).toBe(id);

  await world.call('reap');
  await world.surf(['down', '--forget-store']);
  expect((await ask(undefined)).json.id).toBe(id);
  await world.surf(['down']);
  expect((await ask(redis.url)).json.error.code).toBe('store_changed');
  expect(world.sends(prompt)).toHaveLength(1);
});

test('a home from 0.1.0 does not leave its private Redis unless it is told to', async ({ ownWorld, prompt }) => {
  const [world, redis] = [await ownWorld(), await ownRedis()];
  const ask = async (url?: string) =>
    (await world.surf(['ask', prompt, '--key', 'k', '--json'], { env: { SURF_REDIS_URL: url } })).json;
  const { id } = await ask();
  await world.surf(['down']);
  for (const folder of [world.paths.store, world.paths.archive]) rmSync(folder, { recursive: true });

  expect((await ask(redis.url)).error.code).toBe('store_changed');
  await world.surf(['down']);

  expect((await ask()).id).toBe(id);
  expect(world.sends(prompt)).toHaveLength(1);
});

test.for(['stays away', 'is made anew at once'])(
  'a removed home that %s ends all that ran in it',
  async (fate, { ownWorld }) => {
    const world = await ownWorld({ managed: true, env: { SURF_ACCOUNT_CONCURRENCY: '1' } });
    const running = await stalledRound(world, 'Running.');
    await world.ask('Queued.');
    const old = [...roles, 'browser' as const].map((role) => world.processOf(role)!);

    rmSync(world.paths.home, { recursive: true, maxRetries: 20 });
    const fresh = fate === 'stays away' ? undefined : world.surf(['ask', 'Fresh.']);

    await expect.poll(() => old.filter(isAlive)).toEqual([]);
    running.goOn();
    if (fresh) expect((await fresh).stdout).toBe('You said: Fresh.\n');
    else expect(existsSync(world.paths.run)).toBe(false);
    expect(world.sends('Queued.')).toEqual([]);
  },
);

test('down works however wrong the settings are', async ({ ownWorld }) => {
  const world = await ownWorld();
  writeFileSync(join(world.paths.home, 'config.json'), '{"SURF_');

  expect((await world.surf(['down'], { env: { SURF_LOCK_SECONDS: 'soon' } })).code).toBe(0);
  expect(roles.map(world.processOf).filter(Boolean)).toEqual([]);
});

test('every link to Redis that dies in silence is replaced', async ({ ownWorld, prompt }) => {
  const redis = await ownRedis();
  const cable = await startRelay(() => Number(new URL(redis.url).port));
  onTestFinished(cable.close);
  const world = await ownWorld({ env: { SURF_REDIS_URL: `redis://127.0.0.1:${cable.port}` } });
  const running = await stalledRound(world, prompt);
  const watching = world.start(['watch']);

  cable.silence();
  running.goOn();

  expect(await world.ended(running.id)).toMatchObject(running.whole);
  const next = await world.ended(await world.ask('Next.'));
  await watching.printed('stdout', new RegExp(`${next.id}.*captured`));
  expect(await world.call('status')).toMatchObject({ healthy: true });
  expect(world.sends(prompt)).toHaveLength(1);
});

test("another machine finds what this one has archived, and never sends its key's prompt", async ({ ownWorld }) => {
  const env = { SURF_REDIS_URL: (await ownRedis()).url, SURF_ARCHIVE_AFTER_DAYS: '0' };
  const [owner, other] = [await ownWorld({ env }), await ownWorld({ env })];
  const ask = async (world: World, key: string, ...flags: string[]) =>
    (await world.surf(['ask', key, '--key', key, '--profile', nameOf(owner), '--json', ...flags])).json;
  const [read, deleted, away] = [await ask(owner, 'read'), await ask(owner, 'deleted'), await ask(owner, 'away')];
  const panel = await ask(owner, 'panel', '--provider', 'chatgpt,claude');
  using store = connect(env.SURF_REDIS_URL);
  await expect.poll(() => store.hlen('{surf}:archived')).toBe(5);

  expect(await other.ended(read.id)).toMatchObject({ response: read.response });
  expect(await other.ended(panel.id)).toMatchObject({ response: panel.response });
  await other.call('delete', { id: deleted.id });
  await expect.poll(() => existsSync(join(owner.paths.receipts, deleted.id))).toBe(false);
  await owner.surf(['down']);
  expect((await ask(other, 'away')).error).toMatchObject({ code: 'archived_elsewhere' });
  await owner.surf(['up']);
  expect((await ask(other, 'away')).id).toBe(away.id);
  expect([...owner.sends('away'), ...other.sends('away')]).toHaveLength(1);
});

test.for(['before', 'after'])(
  'a daemon that dies %s a round leaves Redis loses nothing',
  async (side, { ownWorld }) => {
    const world = await ownWorld({ env: { SURF_ARCHIVE_AFTER_DAYS: '0' } });
    const hasDied = world.sabotage(`${side}:archived`);
    const { id, response } = await world.ended(await world.ask('Moving.', { key: 'k' }));
    await world.call('collected', { id });

    await expect.poll(hasDied).toBe(true);
    await expect.poll(() => world.redis().exists(`{surf}:round:${id}`)).toBe(0);

    expect(await world.call('rounds', { summary: true })).toMatchObject({ total: 1 });
    expect(await world.ended(await world.ask('Moving.', { key: 'k' }))).toMatchObject({ id, response });
    expect(world.sends('Moving.')).toHaveLength(1);
  },
);
