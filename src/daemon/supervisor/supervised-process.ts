import type { ChildProcess } from 'node:child_process';
import { messageOf } from '../../base/errors.ts';
import type { Logger } from '../../home/log.ts';
import { processIdOf, isAlive, signal, type ProcessFile, type ProcessId } from '../../home/processes.ts';
import { FreezeDetector, HEARTBEAT_INTERVAL_MS } from '../../home/heartbeat.ts';

const START_UP_CHECKS = 15;

interface SupervisedOptions {
  name: string;
  file: ProcessFile;
  launch: () => ChildProcess;
  /** Anything that changes while the process is at work. */
  pulse: () => unknown;
  freezeSeconds: number;
  mayStart: () => boolean;
  log: Logger;
}

/**
 * Keeps one process running. It adopts an earlier supervisor's, and starts another only once the last is known dead.
 */
export class SupervisedProcess {
  private process: ProcessId | undefined;
  private watch: FreezeDetector;
  /** The checks to skip while the process loads: on a busy machine it would be killed before its first heartbeat. */
  private startUp: { pulse: unknown; checksLeft: number } | undefined;

  constructor(private readonly options: SupervisedOptions) {
    this.process = options.file.living();
    this.watch = new FreezeDetector(options.freezeSeconds);
  }

  /** Starts the process if it is dead, and kills it if it is frozen. Call it every `HEARTBEAT_INTERVAL_MS`. */
  check(): void {
    const { name, pulse, log } = this.options;
    if (!this.process || !isAlive(this.process)) return this.start();
    const beat = pulse();
    if (this.startUp && beat === this.startUp.pulse && this.startUp.checksLeft-- > 0) return;
    if (!this.watch.isFrozen(beat)) return;
    log.warn(`The ${name} (${this.process.pid}) is frozen; ending it.`);
    signal(this.process, 'SIGKILL');
  }

  private start(): void {
    const { name, file, launch, pulse, freezeSeconds, mayStart, log } = this.options;
    this.process = undefined;
    if (!mayStart()) return;
    const startedAt = Date.now();
    let child: ChildProcess | undefined;
    try {
      child = launch().on('error', ({ message }) => log.error(`Cannot start the ${name}: ${message}`));
      const started = (this.process = processIdOf(child.pid ?? -1));
      if (started) file.write(started);
      this.watch = new FreezeDetector(freezeSeconds);
      this.startUp = { pulse: pulse(), checksLeft: START_UP_CHECKS };
      child.on('exit', (code, cause) => {
        log.warn(`The ${name} (${started?.pid}) ended: ${cause ?? `exit code ${code}`}.`);
        // A process that dies as it starts is started again only at the next check.
        if (this.process === started && Date.now() - startedAt > HEARTBEAT_INTERVAL_MS) this.start();
      });
    } catch (error) {
      log.error(`Cannot start the ${name}: ${messageOf(error)}`);
      // A process whose id could not be recorded, as on a full disk, would be started twice by the next supervisor.
      child?.kill('SIGKILL');
    }
  }
}
