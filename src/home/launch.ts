import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import type { Stream } from 'node:stream';
import { nodePath } from './node-path.ts';
import { distPath, type Paths } from './paths.ts';

export const stderrLogOf = (paths: Paths): string => join(paths.logs, 'stderr.txt');

/**
 * Starts a program in its own process group and off the caller's pipes, so that neither an agent's timeout nor Ctrl-C
 * reaches it. It inherits `descriptors` from 3 on, and so holds their locks or pipes until it ends.
 */
export function launch(
  paths: Paths,
  program: string,
  args: string[],
  env = process.env,
  descriptors: (number | Stream)[] = [],
): ChildProcess {
  const crashes = openSync(stderrLogOf(paths), 'a', 0o600);
  const child = spawn(program, args, {
    cwd: paths.home,
    env,
    detached: true,
    stdio: ['ignore', crashes, crashes, ...descriptors],
  });
  closeSync(crashes);
  child.unref();
  return child;
}

export function launchEngineProcess(
  paths: Paths,
  part: 'supervisor' | 'daemon' | 'worker',
  env = process.env,
  locks: number[] = [],
): ChildProcess {
  // A small young generation saves tens of megabytes. The supervisor allocates little, so it goes without: any
  // V8 flag adds 20 ms to a start, since Node then compiles its own modules anew.
  const memory = part === 'supervisor' ? [] : ['--min-semi-space-size=4', '--max-semi-space-size=4'];
  return launch(paths, nodePath(), [...memory, distPath('cli.cjs'), `__${part}`], env, locks);
}
