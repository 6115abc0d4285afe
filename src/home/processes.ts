import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, utimesSync, writeFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../base/json-lines.ts';
import { poll } from '../base/poll.ts';
import type { Paths } from './paths.ts';

/** One process. A pid alone may be reused, so its start time goes with it. */
export interface ProcessId {
  pid: number;
  started: string;
}

export type Role = 'redis' | 'daemon' | 'worker' | 'browser';

function startTimeOf(pid: number): string | undefined {
  try {
    if (process.platform !== 'linux') {
      const line = execFileSync('ps', ['-o', 'state=,lstart=', '-p', String(pid)], {
        encoding: 'utf8',
        env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' },
      });
      return line.startsWith('Z') ? undefined : line.replace(/^\S+/, '').trim();
    }
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return fields[0] === 'Z' ? undefined : `${boot}:${fields[19]}`;
  } catch {
    return undefined;
  }
}

export function processIdOf(pid: number): ProcessId | undefined {
  const started = startTimeOf(pid);
  return started === undefined ? undefined : { pid, started };
}

export function isAlive({ pid, started }: ProcessId): boolean {
  return startTimeOf(pid) === started;
}

/** Sends a signal, if the process is alive. `group` reaches its children too, if it was started detached. */
export function signal(target: ProcessId, name: NodeJS.Signals, group = false): void {
  try {
    if (isAlive(target)) process.kill(group ? -target.pid : target.pid, name);
  } catch {
    // The process ended between the check and the signal.
  }
}

/** Signals a process group, and says whether it has any member left. Its number is not reused until it has none. */
function signalGroup(leader: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-leader, name);
  } catch {
    return false;
  }
}

/** Sends SIGTERM, waits up to `patienceMs`, then sends SIGKILL. With `group` it waits for the children too. */
export async function terminate(target: ProcessId, patienceMs: number, group = false): Promise<void> {
  if (!isAlive(target)) return;
  const send = (name: NodeJS.Signals): unknown => (group ? signalGroup(target.pid, name) : signal(target, name));
  const isLeft = (): boolean => (group ? signalGroup(target.pid, 0) : isAlive(target));
  const hasGone = (timeoutMs: number, check = isLeft): Promise<boolean> =>
    poll(() => !check(), { timeoutMs, intervalMs: 10 });
  send('SIGTERM');
  send('SIGCONT');
  if (await hasGone(patienceMs)) return;
  send('SIGKILL');
  // The children are not waited for now: a killed process does nothing more, even before it is reaped.
  await hasGone(1000, () => isAlive(target));
}

/** A pid file. Its modification time is the process's heartbeat. */
export class ProcessFile {
  constructor(readonly path: string) {}

  static of(paths: Paths, role: Role): ProcessFile {
    return new ProcessFile(join(paths.run, `${role}.json`));
  }

  write(owner: ProcessId): void {
    writeFileSync(`${this.path}.new`, JSON.stringify(owner));
    renameSync(`${this.path}.new`, this.path);
  }

  /** The process that the file names, alive or not. */
  owner(): ProcessId | undefined {
    try {
      return parseJson(readFileSync(this.path, 'utf8')) as ProcessId | undefined;
    } catch {
      return undefined;
    }
  }

  /** The process that the file names, if it is alive. */
  living(): ProcessId | undefined {
    const owner = this.owner();
    return owner?.started && isAlive(owner) ? owner : undefined;
  }

  beat(): void {
    try {
      utimesSync(this.path, new Date(), new Date());
    } catch {
      // The file is not written yet. A missed beat matters only when many are missed.
    }
  }

  lastBeat(): number | undefined {
    return statSync(this.path, { throwIfNoEntry: false })?.mtimeMs;
  }
}
