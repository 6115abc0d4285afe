import type { ChildProcess } from 'node:child_process';
import { closeSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import type { Logger } from '../../home/log.ts';
import { createIdentityLock } from '../../home/process-identity.ts';
import { processIdOf, isAlive, signal, type ProcessFile, type ProcessId } from '../../home/processes.ts';
import { FreezeDetector, HEARTBEAT_INTERVAL_MS } from '../../home/heartbeat.ts';

const START_UP_CHECKS = 15;

interface SupervisedOptions {
  name: string;
  file: ProcessFile;
  /** Starts the process, passing it the descriptors `locks`. Undefined if it cannot be started yet. */
  launch: (locks: number[]) => ChildProcess | undefined;
  /** Finds a running process that no pid file names. */
  findRunning?: () => ProcessId | undefined;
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
    const { pulse, findRunning } = this.options;
    if (!this.process || !isAlive(this.process)) this.process = findRunning?.();
    if (!this.process) return this.start();
    this.restorePidFile(this.process);
    const beat = pulse();
    if (this.startUp && beat === this.startUp.pulse && this.startUp.checksLeft-- > 0) return;
    if (this.watch.isFrozen(beat)) this.restart('is frozen');
  }

  /** Kills the process, which is then started again. */
  restart(reason: string): void {
    if (!this.process) return;
    this.options.log.warn(`The ${this.options.name} (${this.process.pid}) ${reason}; ending it.`);
    signal(this.process, 'SIGKILL');
  }

  /** Without its pid file, `surf down` would miss the process and the next supervisor would start another. */
  private restorePidFile(running: ProcessId): void {
    const { file, log } = this.options;
    try {
      if (file.owner()?.pid !== running.pid) file.write(running);
    } catch (error) {
      log.error(`Cannot write ${file.path}: ${messageOf(error)}`);
    }
  }

  private start(): void {
    const { name, file, launch, pulse, freezeSeconds, mayStart, log } = this.options;
    this.process = undefined;
    if (!mayStart()) return;
    const startedAt = Date.now();
    let child: ChildProcess | undefined;
    let lock: ReturnType<typeof createIdentityLock>;
    try {
      lock = createIdentityLock(dirname(file.path));
      child = launch(lock ? [lock.descriptor] : []);
      child?.on('error', ({ message }) => log.error(`Cannot start the ${name}: ${message}`));
      if (!child?.pid) return lock?.discard();
      const started = (this.process = lock?.assignTo(child.pid) ?? processIdOf(child.pid));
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
      lock?.discard();
    } finally {
      if (lock) closeSync(lock.descriptor);
    }
  }
}
