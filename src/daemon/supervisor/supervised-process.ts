import type { ChildProcess } from 'node:child_process';
import { messageOf } from '../../base/errors.ts';
import type { Logger } from '../../home/log.ts';
import { identify, isAlive, signal, type ProcessFile, type ProcessId } from '../../home/processes.ts';
import { FreezeWatch, PULSE_MS } from '../../home/heartbeat.ts';

const START_UP_LOOKS = 15;

interface Charge {
  name: string;
  file: ProcessFile;
  launch: () => ChildProcess;
  /** Anything that changes while the process is at work. */
  pulse: () => unknown;
  freezeSeconds: number;
  mayStart: () => boolean;
  log: Logger;
}

/** One process that is kept running. A predecessor's is adopted; another starts only once the last is known dead. */
export class SupervisedProcess {
  private process: ProcessId | undefined;
  private watch: FreezeWatch;
  /** Looks to let pass while the process loads: on a busy machine each one would otherwise be killed before its first beat. */
  private startUp: { pulse: unknown; looksLeft: number } | undefined;

  constructor(private readonly charge: Charge) {
    this.process = charge.file.living();
    this.watch = new FreezeWatch(charge.freezeSeconds);
  }

  /** Call once a pulse. */
  tend(): void {
    const { name, pulse, log } = this.charge;
    if (!this.process || !isAlive(this.process)) return this.start();
    const beat = pulse();
    if (this.startUp && beat === this.startUp.pulse && this.startUp.looksLeft-- > 0) return;
    if (!this.watch.isFrozen(beat)) return;
    log.warn(`The ${name} (${this.process.pid}) is frozen; ending it.`);
    signal(this.process, 'SIGKILL');
  }

  private start(): void {
    const { name, file, launch, pulse, freezeSeconds, mayStart, log } = this.charge;
    this.process = undefined;
    if (!mayStart()) return;
    const startedAt = Date.now();
    let child: ChildProcess | undefined;
    try {
      child = launch().on('error', ({ message }) => log.error(`Cannot start the ${name}: ${message}`));
      const started = (this.process = identify(child.pid ?? -1));
      if (started) file.write(started);
      this.watch = new FreezeWatch(freezeSeconds);
      this.startUp = { pulse: pulse(), looksLeft: START_UP_LOOKS };
      child.on('exit', (code, cause) => {
        log.warn(`The ${name} (${started?.pid}) ended: ${cause ?? `exit code ${code}`}.`);
        // One that dies as it starts waits for the next pulse.
        if (this.process === started && Date.now() - startedAt > PULSE_MS) this.start();
      });
    } catch (error) {
      log.error(`Cannot start the ${name}: ${messageOf(error)}`);
      // Unrecorded, as on a full disk, it would be started a second time by our successor.
      child?.kill('SIGKILL');
    }
  }
}
