import { spawnSync } from 'node:child_process';
import { closeSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { errnoOf } from '../base/errors.ts';
import { isLocked, tryLock } from './file-lock.ts';

/** One process. A pid alone may be reused, so evidence of which process had it goes with it. */
export interface ProcessId {
  pid: number;
  /** Its start time as the system gives it or, if that was not read, `before` and a time at which it was running. */
  started: string;
  /** The process keeps the file `LOCK.PID` locked for as long as it lives. */
  lock?: string;
}

/** `unknown`: some process has the pid, and nothing shows whether it is the one that is meant. */
export type Verdict = 'alive' | 'dead' | 'unknown';

const BEFORE = 'before ';
const ZOMBIE = 'zombie';
const PS_TIMEOUT_MS = 2000;
/** How long `ps` is left alone after it has hung, since waiting for it stalls this whole process. */
const PS_PAUSE_MS = 60_000;
/** `ps` gives whole seconds. */
const PS_PRECISION_MS = 1000;
/** Allows for corrections of the clock, which move the computed time of boot. */
const BOOT_MARGIN_MS = 60_000;
const LOCK_NAME = /^alive-\w+\.(\d+)$/;

let psHungAt = -Infinity;

/** Whether any process has this pid. EPERM means that one has: a sandbox refuses signals to the user's own too. */
export function isPidInUse(pid: number): boolean {
  // Zero and negative numbers name groups of processes.
  if (!Number.isInteger(pid) || pid <= 0) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}

/** The fields of /proc/PID/stat that follow the program's name. */
function statOf(pid: number): string[] {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

/** The pid that leads a process's group. Undefined if it has ended, or there is no /proc. */
export function groupOf(pid: number): number | undefined {
  try {
    return Number(statOf(pid)[2]);
  } catch {
    return undefined;
  }
}

function startTimeFromProc(pid: number): string | undefined {
  try {
    const fields = statOf(pid);
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return fields[0] === 'Z' ? ZOMBIE : `${boot}:${fields[19]}`;
  } catch {
    return undefined;
  }
}

function startTimeFromPs(pid: number): string | undefined {
  if (performance.now() - psHungAt < PS_PAUSE_MS) return undefined;
  const { stdout, status, error } = spawnSync('ps', ['-o', 'state=,lstart=', '-p', String(pid)], {
    encoding: 'utf8',
    env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' },
    timeout: PS_TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  if (errnoOf(error) === 'ETIMEDOUT') psHungAt = performance.now();
  const [, state, time] = (status === 0 && /^\s*(\S)\S*\s+(\w{3} \w{3} +\d+ [\d:]{8} \d{4})\s*$/.exec(stdout)) || [];
  return state === 'Z' ? ZOMBIE : time;
}

/** A process's start time, or `ZOMBIE`. Undefined if it cannot be read, which says nothing about the process. */
const startTimeOf = (pid: number): string | undefined =>
  process.platform === 'linux' ? startTimeFromProc(pid) : startTimeFromPs(pid);

const beforeNow = (): string => BEFORE + new Date().toISOString();

/** The time in `started`. It is NaN for /proc's form, which counts from boot. */
const timeIn = (started: string): number =>
  Date.parse(started.startsWith(BEFORE) ? started.slice(BEFORE.length) : `${started} UTC`);

function isBeforeBoot(time: number): boolean {
  try {
    return time < Date.now() - uptime() * 1000 - BOOT_MARGIN_MS;
  } catch {
    return false; // A sandbox may hide the time of boot too.
  }
}

/** The verdict of the process's lock, if it has one that can be checked. A zombie holds no lock. */
export function examineLock({ pid, lock }: ProcessId): Verdict | undefined {
  const isHeld = lock ? isLocked(`${lock}.${pid}`) : undefined;
  return isHeld === undefined ? undefined : isHeld ? 'alive' : 'dead';
}

/** Finds out afresh whether a process is alive. A check that fails is never taken for its death. */
export function examine(target: ProcessId): Verdict {
  const { pid, started } = target;
  const verdict = isPidInUse(pid) ? examineLock(target) : 'dead';
  if (verdict) return verdict;
  const isBound = started.startsWith(BEFORE);
  const actual = isBound ? startTimeFromPs(pid) : startTimeOf(pid);
  if (actual === undefined) return isBeforeBoot(timeIn(started)) || !isPidInUse(pid) ? 'dead' : 'unknown';
  // A process that was already running when ours had the pid can only be ours.
  const isSame = isBound ? timeIn(actual) <= timeIn(started) + PS_PRECISION_MS : actual === started;
  return actual !== ZOMBIE && isSame ? 'alive' : 'dead';
}

/** The id of the process that has this pid now, if any. */
export function identify(pid: number): ProcessId | undefined {
  if (!isPidInUse(pid)) return undefined;
  const started = startTimeOf(pid);
  return started === ZOMBIE ? undefined : { pid, started: started ?? beforeNow() };
}

export interface IdentityLock {
  /** Holds the lock. Keep it open, or pass it to a child and then close it. */
  descriptor: number;
  assignTo(pid: number): ProcessId;
  /** Removes the file of a lock that was not assigned. */
  discard(): void;
}

/** A locked file in `folder` that identifies its holder. It is for systems without /proc, where `ps` may be refused. */
export function createIdentityLock(folder: string): IdentityLock | undefined {
  if (process.platform === 'linux' && startTimeFromProc(process.pid)) return undefined;
  for (const name of readdirSync(folder)) {
    const pid = LOCK_NAME.exec(name)?.[1];
    if (pid && !isPidInUse(Number(pid))) rmSync(join(folder, name), { force: true });
  }
  const lock = join(folder, `alive-${Math.random().toString(36).slice(2)}`);
  const draft = `${lock}.${process.pid}`;
  writeFileSync(draft, '');
  const descriptor = tryLock(draft, 'exclusive');
  const discard = (): void => rmSync(draft, { force: true });
  // A file system that ignored the lock would make the process look dead.
  if (typeof descriptor !== 'number' || !isLocked(draft)) {
    if (typeof descriptor === 'number') closeSync(descriptor);
    discard();
    return undefined;
  }
  return {
    descriptor,
    discard,
    assignTo(pid) {
      renameSync(draft, `${lock}.${pid}`);
      return { pid, started: beforeNow(), lock };
    },
  };
}
