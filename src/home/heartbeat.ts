import { HomeWatch } from './removal-watch.ts';
import { launchPart } from './launch.ts';
import type { Paths } from './paths.ts';
import { ProcessFile, signal } from './processes.ts';
import { isStopOrdered } from './stop-request.ts';
import { supervisorFile } from './supervisor-lock.ts';

export const PULSE_MS = 1000;

/**
 * Detects a frozen process by counting the checks at which its heartbeat has not changed. Elapsed time would not do:
 * after the machine has slept, every heartbeat is old.
 */
export class FreezeWatch {
  private last: unknown;
  private missed = 0;

  constructor(private readonly freezeSeconds: number) {}

  /** Call once per heartbeat interval, with any value that changes at each of the process's beats. */
  isFrozen(beat: unknown): boolean {
    this.missed = beat === this.last ? this.missed + 1 : 0;
    this.last = beat;
    if (this.missed * PULSE_MS < this.freezeSeconds * 1000) return false;
    this.missed = 0;
    return true;
  }
}

/** Keeps this process's heartbeat going for the supervisor, and replaces a supervisor that has died or frozen. */
export function keepPulse(paths: Paths, role: 'daemon' | 'worker', freezeSeconds: number): HomeWatch {
  const own = ProcessFile.of(paths, role);
  const watch = new FreezeWatch(freezeSeconds);
  const home = new HomeWatch(paths);
  own.beat();
  setInterval(() => {
    home.look();
    own.beat();
    const file = supervisorFile(paths);
    const supervisor = file.living();
    if (supervisor && watch.isFrozen(file.lastBeat())) signal(supervisor, 'SIGKILL');
    if (!supervisor && !isStopOrdered(paths)) launchPart(paths, 'supervisor');
  }, PULSE_MS);
  return home;
}
