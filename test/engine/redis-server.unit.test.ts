import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { findRedis } from '../../src/home/redis-server.ts';
import { scratchFolder } from './support.ts';

afterEach(() => vi.unstubAllEnvs());

/** The start of each release's base file. */
const headers = {
  'Redis 7.0': 'REDIS0010\xfa\x09redis-ver\x067.0.15\xfa',
  'Redis 8.2': 'REDIS0012\xfa\x09redis-ver\x058.2.3\xfa',
  'Redis 8.8': 'REDIS0014\xfa\x09redis-ver\x058.8.0\xfa',
  'Redis 12.4': 'REDIS0021\xfa\x09redis-ver\x0612.4.2\xfa',
  'Valkey 8.1': 'REDIS0011\xfa\x0avalkey-ver\x058.1.0\xfa',
  'Valkey 9.1': 'VALKEY080\xfa\x0avalkey-ver\x059.1.0\xfa',
  'Redis 6, then 7': '*2\r\n$6\r\nSELECT\r\n',
};

/** Which of these servers, all named `redis-server` and on PATH in this order, is chosen for the data. */
function choose(writer: keyof typeof headers | undefined, servers: string[]): string | undefined {
  const root = scratchFolder();
  for (const server of servers) {
    mkdirSync(join(root, server));
    const script = `#!/bin/sh\necho '${server.replace(' ', ' server v=')} sha=0:0'\n`;
    writeFileSync(join(root, server, 'redis-server'), script, { mode: 0o755 });
  }
  vi.stubEnv('PATH', servers.map((server) => join(root, server)).join(':'));
  if (writer) {
    mkdirSync(join(root, 'appendonlydir'));
    writeFileSync(
      join(root, 'appendonlydir/appendonly.aof.manifest'),
      'file base seq 2 type b\nfile more seq 2 type i\n',
    );
    writeFileSync(join(root, 'appendonlydir/base'), headers[writer], 'latin1');
  }
  return findRedis({ redisData: root }).split('/').at(-2);
}

test.for([
  [undefined, ['Redis 5.0.7', 'Valkey 9.1.0']],
  ['Redis 7.0', ['Redis 6.2.5', 'Valkey 9.1.0']],
  ['Redis 7.0', ['Valkey 9.1.0', 'Redis 8.8.0']],
  ['Redis 8.2', ['Valkey 9.1.0', 'Redis 7.2.4', 'Redis 7.4.0']],
  ['Redis 12.4', ['Redis 12.2.9', 'Redis 12.4.0']],
  ['Valkey 8.1', ['Redis 7.0.15', 'Redis 7.2.4']],
  ['Valkey 9.1', ['Redis 8.8.0', 'Valkey 8.1.0', 'Valkey 9.0.3']],
  ['Redis 6, then 7', ['Redis 6.0.16', 'Redis 7.0.15']],
] as const)('for data by %s, the last of %j is chosen', ([writer, servers]) => {
  expect(choose(writer, [...servers])).toBe(servers.at(-1));
});

test.for([
  ['Redis 8.8', 'Valkey 9.1.0'],
  ['Redis 8.8', 'Redis 8.6.2'],
  ['Valkey 9.1', 'Redis 8.8.0'],
  ['Redis 7.0', 'Redis 6.0.16'],
] as const)('data by %s are refused to %s, by both names', ([writer, server]) => {
  expect(() => choose(writer, [server])).toThrow(new RegExp(`written by ${writer}.+cannot be read by ${server}`));
});
