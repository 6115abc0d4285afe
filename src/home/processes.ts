import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, utimesSync, writeFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../base/json-lines.ts';
import { poll } from '../base/poll.ts';
import type { Paths } from './paths.ts';

/** A pid alone may be reused; with its start time it names one process for good. */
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

export function identify(pid: number): ProcessId | undefined {
  const started = startTimeOf(pid);
  return started === undefined ? undefined : { pid, started };
}

export function isAlive({ pid, started }: ProcessId): boolean {
  return startTimeOf(pid) === started;
}

/** `group` reaches the process's children too, if it was started detached. */
export function signal(target: ProcessId, name: NodeJS.Signals, group = false): void {
  try {
    if (isAlive(target)) process.kill(group ? -target.pid : target.pid, name);
  } catch {
    // It ended between the look and the signal.
  }
}

/** Signal 0 reaches a group for as long as any of its members is left. A group's number is not reused meanwhile. */
function signalGroup(leader: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-leader, name);
  } catch {
    return false;
  }
}

/** Asks, waits up to `patienceMs`, then insists. With `group` it waits for the children too, which may outlast it. */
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
  // The killed do nothing more, even if nobody has yet collected them.
  await hasGone(1000, () => isAlive(target));
}

/** A file that names a running process. Its modification time is that process's pulse. */
export class ProcessFile {
  constructor(readonly path: string) {}

  static of(paths: Paths, role: Role): ProcessFile {
    return new ProcessFile(join(paths.run, `${role}.json`));
  }

  write(owner: ProcessId): void {
    writeFileSync(`${this.path}.new`, JSON.stringify(owner));
    renameSync(`${this.path}.new`, this.path);
  }

  /** The process that it names, alive or not. */
  owner(): ProcessId | undefined {
    try {
      return parseJson(readFileSync(this.path, 'utf8')) as ProcessId | undefined;
    } catch {
      return undefined;
    }
  }

  /** Its process, while that lives. */
  living(): ProcessId | undefined {
    const owner = this.owner();
    return owner?.started && isAlive(owner) ? owner : undefined;
  }

  beat(): void {
    try {
      utimesSync(this.path, new Date(), new Date());
    } catch {
      // Not written yet. A missed beat costs nothing until many are missed.
    }
  }

  lastBeat(): number | undefined {
    return statSync(this.path, { throwIfNoEntry: false })?.mtimeMs;
  }
}
