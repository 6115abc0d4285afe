import { once } from 'node:events';
import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { exchange } from '../../src/client/exchange.ts';
import { isAlive, ProcessFile } from '../../src/home/processes.ts';
import { supervisorFile } from '../../src/home/supervisor-lock.ts';
import { DIST } from '../support/cli.ts';
import { isFullRun, test } from '../support/fixtures.ts';
import { stalledRound } from '../support/stories.ts';
import type { World } from '../support/world.ts';
import { settledRun, startRun } from '../workflows/support.ts';
import { heartbeats, isLinux, redisServersOf, replace, roles, scratchFolder } from './support.ts';

const pidsOf = (world: World) => roles.map((role) => world.processOf(role)?.pid);
const isDaemonAt = async (path: string) => typeof (await exchange(path, { command: '' }, () => {})) === 'object';

/** Takes a socket's path as surf-cli's host does, and notes what it is sent. */
async function takeOver(path: string, onLine: (socket: Socket) => void = () => {}) {
  const heard: string[] = [];
  const server = createServer((socket) => {
    socket.on('error', () => {});
    socket.on('data', (data) => (heard.push(String(data)), onLine(socket)));
  });
  onTestFinished(() => void server.close());
  // In one step, or the daemon might listen again while the path is free.
  await once(server.listen(`${path}~`), 'listening');
  renameSync(`${path}~`, path);
  return { heard, inode: statSync(path).ino, leave: () => server.close() };
}

test('each socket whose file is deleted comes back, under a round and a command', async ({ world, prompt }) => {
  const { id, goOn, whole } = await stalledRound(world, prompt);
  const { socket, daemonSocket, hubSocket, pagesSocket, extensionSocket, redisSocket } = world.paths;
  const sockets = [socket, daemonSocket, hubSocket, pagesSocket, extensionSocket, redisSocket];
  await expect.poll(() => sockets.every(existsSync)).toBe(true);
  const before = pidsOf(world).slice(0, 3);

  for (const path of sockets) rmSync(path);
  const waiting = world.surf(['result', id, '--wait']);
  await expect.poll(() => sockets.every(existsSync)).toBe(true);
  goOn();

  expect(await waiting).toMatchObject({ code: 0, stdout: `${whole.response}\n` });
  expect(pidsOf(world).slice(0, 3)).toEqual(before);
  expect([statSync(socket).mode & 0o777, await isDaemonAt(socket)]).toEqual([0o600, true]);
});

test('another program keeps the socket that it takes, and is sent no request', async ({ world, prompt }) => {
  const other = await takeOver(world.paths.socket, (socket) => socket.write('{"error":"Invalid request"}\n'));

  expect(await world.surf(['ask', prompt])).toMatchObject({ code: 0, stdout: `You said: ${prompt}\n` });
  await world.surf(['down']);
  expect((await world.surf(['rounds'])).code).toBe(0);

  expect(statSync(world.paths.socket).ino).toBe(other.inode);
  expect(other.heard.join('')).not.toContain('command');
  other.leave();
  await expect.poll(() => isDaemonAt(world.paths.socket)).toBe(true);
});

test.runIf(isFullRun)(
  'a silent program on the socket does not hold up a first command',
  async ({ ownWorld, prompt }) => {
    const world = await ownWorld({ cold: true, env: { SURF_SOCKET: join(scratchFolder(), 'shared.sock') } });
    const other = await takeOver(world.paths.socket);

    expect(await world.surf(['ask', prompt])).toMatchObject({ code: 0, stdout: `You said: ${prompt}\n` });
    expect(other.heard.join('')).not.toContain('command');
    other.leave();
  },
);

test.runIf(isLinux)(
  'a Redis that no pid file names is adopted, and no second one starts',
  async ({ world, prompt }) => {
    await world.surf(['up']);
    const [redis, supervisor] = [world.processOf('redis')!, world.signal('supervisor', 'SIGSTOP')!];
    await expect.poll(() => readFileSync(`/proc/${supervisor.pid}/stat`, 'utf8')).toContain(') T ');
    ProcessFile.of(world.paths, 'redis').write({ pid: process.pid, started: 'in an earlier life' });

    await replace(world, 'supervisor');

    await expect.poll(() => world.processOf('redis')).toEqual(redis);
    expect(redisServersOf(world)).toEqual([redis.pid]);
    expect(await world.ended(await world.ask(prompt))).toMatchObject({ state: 'captured' });
  },
);

test('a supervisor whose lock is deleted makes way for its successor', async ({ world }) => {
  await world.surf(['up']);
  const old = world.processOf('supervisor')!;

  rmSync(supervisorFile(world.paths).path);

  await expect.poll(() => [isAlive(old), !!world.processOf('supervisor')]).toEqual([false, true]);
});

test('an idle engine writes nothing to Redis', async ({ ownWorld, prompt }) => {
  const world = await ownWorld();
  // The worker has then begun to serve its queues.
  await world.ended(await world.ask(prompt));
  const changes = async () => /rdb_changes_since_last_save:\d+/.exec(await world.redis().info('persistence'))![0];
  const staysQuiet = async () => {
    const before = await changes();
    await heartbeats(world, 3);
    return (await changes()) === before;
  };

  await expect.poll(staysQuiet).toBe(true);
});

test.runIf(isFullRun)('the engine goes on after its Node has been deleted', async ({ ownWorld, prompt }) => {
  const versions = scratchFolder();
  const [node, successor] = ['v20.19.0', 'v24.1.0'].map((version) => join(versions, version, 'bin/node')) as [
    string,
    string,
  ];
  for (const file of [node, successor]) mkdirSync(dirname(file), { recursive: true });
  copyFileSync(process.execPath, node);
  // A Node may load libraries from beside itself.
  symlinkSync(join(process.execPath, '../../lib'), join(node, '../../lib'));
  const world = await ownWorld({ node, link: 'extension' });
  const { id, goOn, whole } = await stalledRound(world, prompt);

  symlinkSync(process.execPath, successor);
  rmSync(join(node, '../..'), { recursive: true });
  writeFileSync(join(world.folder, 'notes.txt'), 'Some notes.');
  const run = await startRun(world, [
    { tool: 'ask', args: { prompt: 'Step.', files: [join(world.folder, 'notes.txt')] } },
  ]);
  expect(await settledRun(world, run)).toMatchObject({ state: 'completed' });
  // The daemon's death ends the native host too.
  for (const role of ['worker', 'daemon', 'supervisor'] as const) await replace(world, role);
  goOn();

  expect(await world.settled(id)).toMatchObject(whole);
  expect(world.sends(prompt)).toHaveLength(1);
});

test.runIf(isFullRun && isLinux).for(['is running', 'has died'])(
  'surf, installed again after its files were deleted, takes over an engine whose daemon %s',
  async (state, { ownWorld, prompt }) => {
    const dist = join(DIST, '../node_modules/.cache', `deleted-${process.pid}`);
    cpSync(DIST, dist, { recursive: true });
    onTestFinished(() => rmSync(dist, { recursive: true, force: true }));
    const world = await ownWorld({ dist });
    const { id, goOn } = await stalledRound(world, prompt);
    // A caller whose own files have gone could not start the engine again.
    const { version, builtAt } = JSON.parse(readFileSync(join(DIST, 'build.json'), 'utf8'));
    const request = {
      command: 'status',
      input: {},
      caller: { build: { version, builtAt: builtAt - 1 }, dist, settings: {} },
    };
    const askAsDeletedCopy = () => exchange(world.paths.socket, request, () => {});
    expect(await askAsDeletedCopy()).toHaveProperty('result');

    rmSync(dist, { recursive: true });
    expect(await askAsDeletedCopy()).toHaveProperty('result');
    if (state === 'has died') world.signal('daemon', 'SIGKILL');
    goOn();

    const { stdout, stderr } = await world.surf(['result', id, '--wait'], { dist: DIST });
    expect(stdout, stderr).toBe(`You said: ${prompt}\n`);
    expect(world.sends(prompt)).toHaveLength(1);
    for (const role of ['supervisor', 'daemon', 'worker'] as const)
      expect(readFileSync(`/proc/${world.processOf(role)!.pid}/cmdline`, 'utf8')).toContain(join(DIST, 'cli.cjs'));
  },
);
