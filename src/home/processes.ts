import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, utimesSync, writeFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseJson } from '../contract/lines.ts';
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

/** Asks, waits up to `patienceMs`, then insists. */
export async function terminate(target: ProcessId, patienceMs: number, group = false): Promise<void> {
  for (const [name, waitMs] of [
    ['SIGTERM', patienceMs],
    ['SIGKILL', 1000],
  ] as const) {
    signal(target, name, group);
    signal(target, 'SIGCONT', group);
    for (const until = Date.now() + waitMs; isAlive(target) && Date.now() < until;) await sleep(10);
  }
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

  /** Its process, while that lives. */
  living(): ProcessId | undefined {
    try {
      const owner = parseJson(readFileSync(this.path, 'utf8')) as ProcessId | undefined;
      return owner?.started && isAlive(owner) ? owner : undefined;
    } catch {
      return undefined;
    }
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
