import { RemovalWatch } from './removal-watch.ts';
import { launchEngineProcess } from './launch.ts';
import type { Paths } from './paths.ts';
import { ProcessFile, signal } from './processes.ts';
import { isStopRequested } from './stop-request.ts';
import { supervisorFile } from './supervisor-lock.ts';

export const HEARTBEAT_INTERVAL_MS = 1000;

/**
 * Detects a frozen process by counting the checks at which its heartbeat has not changed. Elapsed time would not do:
 * after the machine has slept, every heartbeat is old.
 */
export class FreezeDetector {
  private last: unknown;
  private missed = 0;

  constructor(private readonly freezeSeconds: number) {}

  /** Call once per heartbeat interval, with any value that changes at each of the process's beats. */
  isFrozen(beat: unknown): boolean {
    this.missed = beat === this.last ? this.missed + 1 : 0;
    this.last = beat;
    if (this.missed * HEARTBEAT_INTERVAL_MS < this.freezeSeconds * 1000) return false;
    this.missed = 0;
    return true;
  }
}

/** Keeps this process's heartbeat going for the supervisor, and replaces a supervisor that has died or frozen. */
export function keepHeartbeat(paths: Paths, role: 'daemon' | 'worker', freezeSeconds: number): RemovalWatch {
  const own = ProcessFile.of(paths, role);
  const watch = new FreezeDetector(freezeSeconds);
  const home = new RemovalWatch(paths);
  own.beat();
  setInterval(() => {
    home.check();
    own.beat();
    const file = supervisorFile(paths);
    const supervisor = file.living();
    if (supervisor && watch.isFrozen(file.lastBeat())) signal(supervisor, 'SIGKILL');
    if (!supervisor && !isStopRequested(paths)) launchEngineProcess(paths, 'supervisor');
  }, HEARTBEAT_INTERVAL_MS);
  return home;
}
