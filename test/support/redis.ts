import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findRedis } from '../../src/home/programs.ts';

const READY = /Ready to accept connections/;
const DOCKER_TIMEOUT_MS = 3000;
const PORT_ATTEMPTS = 3;

/** Tests run the Redis that we tell people to run. */
const compose = await readFile(new URL('../../compose.yaml', import.meta.url), 'utf8');
const composeImage = /image: (\S+)/.exec(compose)![1]!;
export const durableFlags = /command: redis-server (.+)/.exec(compose)![1]!.split(' ');

export interface ThrowawayRedis {
  url: string;
  /** Ends it and removes its data. */
  stop: () => Promise<void>;
}

export interface SpawnedRedis extends ThrowawayRedis {
  /** Of the process that was started last. */
  readonly pid: number;
  /** SIGKILL, which leaves its data. */
  kill: () => Promise<void>;
  /** Again, on the same port and data. */
  start: () => Promise<void>;
}

export interface RedisOptions {
  /** In place of compose.yaml's: `[]` is a stock Redis. */
  flags?: string[];
  /** Required of every client, and included in `url`. */
  password?: string;
}

/** A Redis on loopback: in a container where a Docker engine answers, else as a child process. */
export async function startRedis({ flags = durableFlags, password }: RedisOptions = {}): Promise<ThrowawayRedis> {
  const start = (await dockerAnswers()) ? containRedis : spawnRedis;
  const { url, stop } = await start(password === undefined ? flags : [...flags, '--requirepass', password]);
  return { url: password === undefined ? url : url.replace('//', `//:${encodeURIComponent(password)}@`), stop };
}

/** A Redis that a test may kill, freeze and start again. */
export async function spawnRedis(flags: string[] = durableFlags): Promise<SpawnedRedis> {
  const folder = await mkdtemp(join(tmpdir(), 'surf-redis-'));
  let port: number;
  let server: ChildProcess;

  const killNow = (): void => void server.kill('SIGKILL');
  const start = async (): Promise<void> => {
    const place = ['--bind', '127.0.0.1', '--port', String(port), '--dir', folder];
    server = spawn(findRedis(), [...place, ...flags], { stdio: ['ignore', 'pipe', 'pipe'] });
    process.once('exit', killNow);
    server.once('exit', () => process.off('exit', killNow));
    await readiness(server);
  };
  const kill = async (): Promise<void> => {
    if (server.kill('SIGKILL')) await once(server, 'exit');
  };
  const stop = async (): Promise<void> => {
    await kill();
    await rm(folder, { recursive: true, force: true });
  };

  // Another process may take a free port before Redis binds it.
  for (let attempt = 1; ; attempt++) {
    port = await freePort();
    try {
      await start();
      break;
    } catch (error) {
      if (attempt < PORT_ATTEMPTS && String(error).includes('already in use')) continue;
      await rm(folder, { recursive: true, force: true });
      throw error;
    }
  }
  return {
    url: `redis://127.0.0.1:${port}`,
    get pid() {
      return server.pid!;
    },
    kill,
    start,
    stop,
  };
}

function readiness(server: ChildProcess): Promise<void> {
  let output = '';
  return new Promise((resolve, reject) => {
    for (const stream of [server.stdout!, server.stderr!])
      stream.on('data', (chunk) => READY.test((output += String(chunk))) && resolve());
    server.once('error', reject);
    server.once('close', () => reject(new Error(`Redis did not start:\n${output}`)));
  });
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

function dockerAnswers(): Promise<boolean> {
  return promisify(execFile)('docker', ['info'], { timeout: DOCKER_TIMEOUT_MS }).then(
    () => true,
    () => false,
  );
}

async function containRedis(flags: string[]): Promise<ThrowawayRedis> {
  const { GenericContainer, Wait } = await import('testcontainers');
  /** Docker publishes a port on every interface unless it is told otherwise. */
  class LoopbackContainer extends GenericContainer {
    protected override async beforeContainerCreated(): Promise<void> {
      this.hostConfig.PortBindings = { '6379/tcp': [{ HostIp: '127.0.0.1', HostPort: '0' }] };
    }
  }
  const container = await new LoopbackContainer(composeImage)
    .withCommand(['redis-server', ...flags])
    .withExposedPorts(6379)
    .withWaitStrategy(Wait.forLogMessage(READY))
    .start();
  return { url: `redis://127.0.0.1:${container.getMappedPort(6379)}`, stop: () => container.stop().then(() => {}) };
}
