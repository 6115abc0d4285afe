import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base } from 'vitest';
import { findProgram } from '../../src/home/programs.ts';
import { cleanEnv, DIST, startSurf, type RunOptions } from '../support/cli.ts';

export const SURF = [process.execPath, join(DIST, 'cli.cjs')];

/** Runs any program, for what `startSurf` cannot: a pipeline, a terminal, fewer rights. */
export function start([program, ...args]: string[], { env, cwd }: RunOptions = {}) {
  const child = spawn(program!, args, { env: { ...cleanEnv, ...env }, cwd });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  return { child, output, done: once(child, 'close').then(([code]) => ({ code: code as number, ...output })) };
}

const quoted = (command: string[]) => command.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');

/** With all three streams on one terminal, whose screen is `stdout`. */
export function onTerminal(command: string[]): string[] {
  return process.platform === 'darwin'
    ? ['script', '-q', '/dev/null', ...command]
    : ['script', '-qec', `exec ${quoted(command)}`, '/dev/null'];
}

/** Bound by file modes, which root is otherwise not. */
export function unprivileged(command: string[]): string[] {
  const rights = '-dac_override,-dac_read_search';
  return process.getuid?.() === 0 ? ['setpriv', '--bounding-set', rights, '--inh-caps', rights, ...command] : command;
}

/** A PATH that has only these programs. */
export function pathWith(folder: string, ...programs: string[]): string {
  const bin = join(folder, 'bin');
  mkdirSync(bin);
  for (const name of programs) {
    const found = findProgram(name);
    if (found) symlinkSync(found, join(bin, name));
  }
  return bin;
}

export const jsonLines = (text: string): any[] => text.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));

/** For commands that need no engine. With nothing on PATH, one that tried to start it would fail. */
export const test = base.extend<{
  folder: string;
  home: string;
  surf: (args: string[], options?: RunOptions) => ReturnType<typeof startSurf>['done'];
}>({
  folder: async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), 'surf-test-'));
    await use(folder);
    rmSync(folder, { recursive: true, force: true });
  },
  home: ({ folder }, use) => use(join(folder, 'home')),
  surf: ({ folder, home }, use) =>
    use(
      (args, options) =>
        startSurf(args, { cwd: folder, ...options, env: { SURF_HOME: home, PATH: folder, ...options?.env } }).done,
    ),
});
