import type { ChildProcess } from 'node:child_process';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { launch } from '../../home/launch.ts';
import type { Paths } from '../../home/paths.ts';
import { findRedis } from '../../home/programs.ts';

export const redisLogOf = (paths: Paths): string => join(paths.logs, 'redis.txt');

export function launchRedis(paths: Paths): ChildProcess {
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
  return launch(
    paths,
    findRedis(),
    Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]),
  );
}

/** Returns a function that pings Redis and gives the number of replies so far. Any reply counts, "loading" too. */
export function redisPulse({ redisSocket }: Paths, onServing: () => void): () => number {
  let replies = 0;
  let socket: Socket | undefined;
  return () => {
    if (!socket || socket.destroyed)
      socket = connect(redisSocket)
        .on('data', (reply) => {
          replies++;
          if (reply.includes('PONG')) onServing();
        })
        .on('error', () => {});
    socket.write('PING\r\n');
    return replies;
  };
}
