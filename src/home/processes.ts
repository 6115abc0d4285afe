import { readFileSync, statSync, utimesSync, writeFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../base/json-lines.ts';
import { poll } from '../base/poll.ts';
import type { Paths } from './paths.ts';
import { examine, examineLock, identify, isPidInUse, type ProcessId, type Verdict } from './process-identity.ts';

export type { ProcessId };

export type Role = 'redis' | 'daemon' | 'worker' | 'browser';

/** A pid that is seen in use at least this often has not passed to another process. */
const WATCH_GAP_MS = 5000;
const MAX_REMEMBERED = 256;

/** The last verdict on each process, and when its pid was last seen in use. It spares a watcher from running `ps`. */
const verdicts = new Map<string, { verdict: Verdict; seenAt: number }>();
const keyOf = ({ pid, started }: ProcessId): string => `${pid} ${started}`;

function remember(target: ProcessId, verdict: Verdict): Verdict {
  verdicts.delete(keyOf(target));
  verdicts.set(keyOf(target), { verdict, seenAt: performance.now() });
  if (verdicts.size > MAX_REMEMBERED) verdicts.delete(verdicts.keys().next().value!);
  return verdict;
}

/** The verdict on a process whose pid has been watched without a gap since it was last examined. */
function watchedVerdict(target: ProcessId): Verdict | undefined {
  if (!isPidInUse(target.pid)) return 'dead';
  const last = verdicts.get(keyOf(target));
  return last && performance.now() - last.seenAt < WATCH_GAP_MS ? last.verdict : undefined;
}

function freshVerdict(target: ProcessId): Verdict {
  const watched = watchedVerdict(target);
  const verdict = examine(target);
  return remember(target, verdict === 'unknown' ? (watched ?? verdict) : verdict);
}

/** The id of the process that has this pid now, if any. */
export function processIdOf(pid: number): ProcessId | undefined {
  const id = identify(pid);
  if (id) remember(id, 'alive');
  return id;
}

/** Notes that other evidence has shown the process to be alive, so that it can be signalled although `ps` is refused. */
export function confirmAlive(target: ProcessId): void {
  remember(target, 'alive');
}

/** False only for a process that is known to be dead. */
export function isAlive(target: ProcessId): boolean {
  // /proc and locks cost next to nothing, and also show a zombie. Only `ps` is worth avoiding.
  const isInProc = process.platform === 'linux' && !target.lock;
  const known = isInProc || !isPidInUse(target.pid) ? undefined : (examineLock(target) ?? watchedVerdict(target));
  return (known ? remember(target, known) : freshVerdict(target)) !== 'dead';
}

/**
 * Sends a signal if the pid is known to be that process's, and says whether it did. `group` reaches its children too, if
 * it was started detached.
 */
export function signal(target: ProcessId, name: NodeJS.Signals, group = false): boolean {
  try {
    return freshVerdict(target) === 'alive' && process.kill(group ? -target.pid : target.pid, name);
  } catch {
    // The process ended between the check and the signal, or a sandbox refuses signals.
    return false;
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

/**
 * Sends SIGTERM, waits up to `patienceMs`, then sends SIGKILL. With `group` it waits for the children too.
 * A process that is not known to be ours is left alone.
 */
export async function terminate(target: ProcessId, patienceMs: number, group = false): Promise<void> {
  if (freshVerdict(target) !== 'alive') return;
  const isRunning = (): boolean => freshVerdict(target) !== 'dead';
  const send = (name: NodeJS.Signals): unknown => (group ? signalGroup(target.pid, name) : signal(target, name));
  const isLeft = (): boolean => (group ? signalGroup(target.pid, 0) : isRunning());
  const hasGone = (timeoutMs: number, check = isLeft): Promise<boolean> =>
    poll(() => !check(), { timeoutMs, intervalMs: 10 });
  send('SIGTERM');
  send('SIGCONT');
  if (await hasGone(patienceMs)) return;
  send('SIGKILL');
  // The children are not waited for now: a killed process does nothing more, even before it is reaped.
  await hasGone(1000, isRunning);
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
      const owner = parseJson(readFileSync(this.path, 'utf8')) as ProcessId | undefined;
      return typeof owner?.started === 'string' ? owner : undefined;
    } catch {
      return undefined;
    }
  }

  /** The process that the file names, unless it is known to be dead. */
  living(): ProcessId | undefined {
    const owner = this.owner();
    return owner && isAlive(owner) ? owner : undefined;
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
