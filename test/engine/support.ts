import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { ProcessFile, type Role } from '../../src/home/processes.ts';
import type { World } from '../support/world.ts';

export const isLinux = process.platform === 'linux';
export const roles = ['supervisor', 'daemon', 'worker', 'redis'] as const;

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'surf-engine-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** A folder for PATH that has the system's programs, but for those whose names match. */
export function programsWithout(names: RegExp): string {
  const folder = scratchFolder();
  for (const from of process.env.PATH!.split(':').filter(existsSync)) {
    const taken = new Set(readdirSync(folder));
    for (const name of readdirSync(from))
      if (!names.test(name) && !taken.has(name)) symlinkSync(join(from, name), join(folder, name));
  }
  return folder;
}

const psScripts = {
  works: `PATH='${process.env.PATH}' exec ps "$@"`,
  refused: 'echo "ps: Operation not permitted" >&2; exit 1',
  hangs: 'exec sleep 30',
};
export type PsState = keyof typeof psScripts | 'absent';

/** A PATH whose `ps` can be broken and mended, and counts its runs. */
export function fakePs(initial: PsState) {
  const folder = programsWithout(/^ps$/);
  const [program, log] = [join(folder, 'ps'), join(folder, 'ps.log')];
  const set = (state: PsState): void => {
    rmSync(program, { force: true });
    if (state !== 'absent')
      writeFileSync(program, `#!/bin/sh\necho >> '${log}'\n${psScripts[state]}\n`, { mode: 0o755 });
  };
  writeFileSync(log, '');
  set(initial);
  return { PATH: folder, set, runs: () => readFileSync(log).length };
}

/** The environment of a stand-in for a Mac: see `as-macos.cjs`. Its home is too deep for sockets, and has a space. */
export function macEnvironment(PATH: string) {
  const root = scratchFolder();
  const TMPDIR = join(root, 'var/folders/zz/zyxvpxvq6csfxvn_n0000000000000/T/');
  const HOME = join(TMPDIR, 'Users/Ada Lovelace');
  mkdirSync(HOME, { recursive: true });
  const NODE_OPTIONS = `--require ${join(import.meta.dirname, '../support/as-macos.cjs')}`;
  return { PATH, TMPDIR, HOME, SURF_HOME: join(HOME, 'surf home'), NODE_OPTIONS, TZ: 'Asia/Kolkata' };
}

/** The processes that run in the home's Redis folder, as the kernel lists them. */
export const redisServersOf = ({ paths }: World): number[] =>
  readdirSync('/proc').flatMap((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`) === paths.redisData ? Number(pid) : [];
    } catch {
      return [];
    }
  });

/** Signals one of the engine's processes, and waits for its successor. */
export async function replace(world: World, role: Role | 'supervisor', name: NodeJS.Signals = 'SIGKILL') {
  const old = world.signal(role, name)!;
  await expect.poll(() => [undefined, old.pid].includes(world.processOf(role)?.pid)).toBe(false);
}

/** Waits until the daemon has had this many heartbeats. */
export async function heartbeats({ paths }: World, count: number) {
  const file = ProcessFile.of(paths, 'daemon');
  const beats = new Set<unknown>();
  await expect.poll(() => beats.add(file.lastBeat()).size).toBeGreaterThan(count);
}
