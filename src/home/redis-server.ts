import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync, readSync } from 'node:fs';
import { dirname, join } from 'node:path';
import which from 'which';
import { SurfError } from '../base/errors.ts';
import { isAtLeast } from '../base/versions.ts';
import type { Paths } from './paths.ts';

/* Chooses the program for the private Redis. Redis and Valkey cannot read each other's newer files, nor their own. */

export const OLDEST_REDIS = '6.0';

interface Release {
  name: 'Redis' | 'Valkey';
  version: string;
}

/** The snapshot (RDB) format of a home's data, and the release that wrote it if the data say. */
interface DataFormat {
  rdb: number;
  writer?: Release;
}

/** The first release to write each snapshot format, newest first. A server reads its own format and earlier ones. */
const RDB_FORMATS = {
  Redis: { '8.8': 14, '8.6': 13, '7.4': 12, '7.2': 11, '7.0': 10, '5.0': 9 },
  Valkey: { '9.0': 80, '7.2': 11 },
};
/** The last format that the two share. Later numbers are Redis's alone, up to Valkey's first. */
const LAST_SHARED_RDB = 11;
/** The format of Redis 7.0, which made the append-only file a folder. Redis 6 ignores that, and starts empty. */
const FIRST_FOLDER_RDB = 10;
const HEADER_BYTES = 64;
const VERSION_TIMEOUT_MS = 5000;

const titleOf = ({ name, version }: Release): string => `${name} ${version}`;
/** 8.2 for 8.2.1. A patch release never changes the format. */
const seriesOf = ({ version }: Release): string => version.split('.', 2).join('.');

/** The file that Redis loads first. Redis 6 has one file; later ones have several, which a manifest lists. */
export function appendOnlyFile({ redisData }: Pick<Paths, 'redisData'>): string {
  const manifest = join(redisData, 'appendonlydir', 'appendonly.aof.manifest');
  return existsSync(manifest) ? manifest : join(redisData, 'appendonly.aof');
}

function headerOf(file: string): string {
  if (!existsSync(file)) return '';
  const [descriptor, header] = [openSync(file, 'r'), Buffer.alloc(HEADER_BYTES)];
  try {
    return header.toString('latin1', 0, readSync(descriptor, header));
  } finally {
    closeSync(descriptor);
  }
}

/** The format of the home's data. Undefined if any server can read them, as when there are none. */
function dataFormatOf(paths: Pick<Paths, 'redisData'>): DataFormat | undefined {
  const file = appendOnlyFile(paths);
  const isFolder = file.endsWith('.manifest');
  const base = isFolder ? /^file (\S+) .*type b/m.exec(readFileSync(file, 'utf8'))?.[1] : undefined;
  const header = headerOf(base ? join(dirname(file), base) : file);
  const [, number, name, version] = /^(?:REDIS|VALKEY)(\d+)(?:..(redis|valkey)-ver.([\d.]+))?/s.exec(header) ?? [];
  if (isFolder && !(Number(number) >= FIRST_FOLDER_RDB))
    return { rdb: FIRST_FOLDER_RDB, writer: { name: 'Redis', version: '7.0' } };
  if (!number) return undefined;
  return {
    rdb: Number(number),
    writer: version ? { name: name === 'redis' ? 'Redis' : 'Valkey', version } : undefined,
  };
}

function canRead(server: Release, { rdb, writer }: DataFormat): boolean {
  // This covers releases that are newer than the table.
  if (writer?.name === server.name && isAtLeast(server.version, seriesOf(writer))) return true;
  const formats = Object.entries(RDB_FORMATS[server.name]);
  const readable = formats.flatMap(([since, format]) => (isAtLeast(server.version, since) ? format : []));
  return readable.includes(rdb) || rdb <= Math.min(Math.max(...readable), LAST_SHARED_RDB);
}

/** What a program says that it is. Its file's name does not tell, since Valkey also installs `redis-server`. */
function releaseOf(program: string): Release | undefined {
  const { stdout } = spawnSync(program, ['--version'], { encoding: 'utf8', timeout: VERSION_TIMEOUT_MS });
  const [, isRedis, version] = /^(Redis )?.*\bv=([\d.]+)/.exec(stdout ?? '') ?? [];
  return version ? { name: isRedis ? 'Redis' : 'Valkey', version } : undefined;
}

/** The server to run: the first on PATH that can read the home's data, and of the same make if there is a choice. */
export function findRedis(paths?: Pick<Paths, 'redisData'>): string {
  const programs = new Set(
    ['redis-server', 'valkey-server'].flatMap((name) => which.sync(name, { all: true, nothrow: true }) ?? []),
  );
  if (programs.size === 0) throw new SurfError('redis_missing', 'Neither redis-server nor valkey-server is on PATH.');
  const data = paths && dataFormatOf(paths);
  if (!data && programs.size === 1) return [...programs][0]!;

  const servers = [...programs].map((program) => ({ program, release: releaseOf(program) }));
  const able = servers.filter(
    ({ release }) => release && isAtLeast(release.version, OLDEST_REDIS) && (!data || canRead(release, data)),
  );
  // A program that gave no version may still work, and otherwise fails with its own reason.
  const chosen =
    able.find(({ release }) => release!.name === data?.writer?.name) ??
    able[0] ??
    servers.find(({ release }) => !release);
  if (chosen || !data) return (chosen ?? servers[0]!).program;

  const { writer, rdb } = data;
  const found = servers.map(({ program, release }) => `${titleOf(release!)} (${program})`).join(', ');
  const origin = writer ? `were written by ${titleOf(writer)}` : `are in snapshot format ${rdb}`;
  throw new SurfError('redis_missing', `The data in ${paths.redisData} ${origin}, and cannot be read by ${found}.`, {
    hint: `Nothing has been changed. Put ${writer ? `${writer.name} ${seriesOf(writer)} or later` : 'the server that wrote them'} on PATH, then run the command again.`,
  });
}
