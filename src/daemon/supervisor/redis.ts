import type { ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { launch } from '../../home/launch.ts';
import { makeSocketFolder, type Paths } from '../../home/paths.ts';
import { findRedis } from '../../home/redis-server.ts';

export const redisLogOf = (paths: Paths): string => join(paths.logs, 'redis.txt');

/** Redis 7.2 and later exit if the user's locale is not installed. */
export const redisEnvironment = (): NodeJS.ProcessEnv => ({ ...process.env, LC_ALL: 'C' });

/** Starts the private Redis, which inherits the descriptors `locks`. */
export function launchRedis(paths: Paths, locks: number[]): ChildProcess {
  const options = {
    port: '0',
    unixsocket: paths.redisSocket,
    unixsocketperm: '600',
    dir: paths.redisData,
    logfile: redisLogOf(paths),
    loglevel: 'warning',
    save: '',
    appendonly: 'yes',
    appendfsync: 'always',
    // Redis would otherwise repair a cut file by itself, silently and with no copy kept.
    'aof-load-truncated': 'no',
    'maxmemory-policy': 'noeviction',
    hz: '4',
  };
  const args = Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]);
  makeSocketFolder(paths.redisSocket);
  return launch(paths, findRedis(paths), args, redisEnvironment(), locks);
}

/** The supervisor's connection to the private Redis. */
export class RedisProbe {
  /** The pid of the server that is connected, as it gave it. */
  pid: number | undefined;
  private replies = 0;
  private socket: Socket | undefined;

  constructor(
    private readonly path: string,
    private readonly onServing: () => void,
  ) {}

  /** Whether the server's socket file has been deleted. It then takes no new connection until it is restarted. */
  get hasLostSocket(): boolean {
    return this.pid !== undefined && !existsSync(this.path);
  }

  /** Pings Redis, and gives the number of replies so far. Any reply counts, "loading" too. */
  pulse(): number {
    if (!this.socket || this.socket.destroyed) this.socket = this.connect();
    this.socket.write('PING\r\n');
    return this.replies;
  }

  private connect(): Socket {
    const socket = connect(this.path).setEncoding('utf8');
    socket.on('error', () => {}).on('close', () => (this.pid = undefined));
    socket.on('data', (reply: string) => {
      this.replies++;
      this.pid ??= Number(/^process_id:(\d+)\r/m.exec(reply)?.[1]) || undefined;
      if (reply.includes('PONG')) this.onServing();
    });
    socket.write('INFO server\r\n');
    return socket;
  }
}
