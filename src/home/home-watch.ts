import { fstatSync, openSync, statSync } from 'node:fs';
import type { Paths } from './paths.ts';
import { ProcessFile, signal, type ProcessId } from './processes.ts';
import { managedBrowsers } from './profiles.ts';

/** Ends the engine once its home has been removed, with the Redis and the browsers that ran there. */
export class HomeWatch {
  /** The next command may make the folder anew. It is held open, so that the new one cannot get the same number. */
  private readonly inode: bigint;
  /** By the path of each one's file. Once the home has gone, nothing else says who they are. */
  private readonly processes = new Map<string, ProcessId>();

  constructor(private readonly paths: Paths) {
    this.inode = fstatSync(openSync(paths.run, 'r'), { bigint: true }).ino;
  }

  get isRemoved(): boolean {
    return statSync(this.paths.run, { bigint: true, throwIfNoEntry: false })?.ino !== this.inode;
  }

  /** Call once a pulse. */
  look(): void {
    const { paths } = this;
    const files = [
      ...(['redis', 'daemon', 'worker'] as const).map((role) => ProcessFile.of(paths, role)),
      ...managedBrowsers(paths).map(({ process }) => process),
    ];
    const owners = files.map((file) => [file.path, file.owner()] as const);
    // Only now, since those that were just read could be a new home's.
    this.exitIfRemoved();
    for (const [path, owner] of owners) if (owner) this.processes.set(path, owner);
  }

  readonly exitIfRemoved = (): void => {
    if (!this.isRemoved) return;
    // Not SIGTERM: Redis would then remove its socket, which may be a new engine's by now.
    for (const other of this.processes.values()) if (other.pid !== process.pid) signal(other, 'SIGKILL', true);
    process.exit(0);
  };
}
