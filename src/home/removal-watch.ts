import { fstatSync, openSync, statSync } from 'node:fs';
import { errnoOf } from '../base/errors.ts';
import type { Paths } from './paths.ts';
import { ProcessFile, signal, type ProcessId } from './processes.ts';
import { managedBrowsers } from './profiles.ts';

/** Ends the engine once its home has been removed, with the Redis and the browsers that ran there. */
export class RemovalWatch {
  /**
   * The inode of the home's `run` folder. The folder is held open, so that a new one in its place gets another inode.
   */
  private readonly inode: bigint;
  /**
   * The home's processes, by the path of their pid files. They are remembered here because the files go with the home.
   */
  private readonly processes = new Map<string, ProcessId>();

  constructor(private readonly paths: Paths) {
    this.inode = fstatSync(openSync(paths.run, 'r'), { bigint: true }).ino;
  }

  get isRemoved(): boolean {
    try {
      return statSync(this.paths.run, { bigint: true }).ino !== this.inode;
    } catch (error) {
      // Any other error, such as EIO or EACCES, comes from a disk that may recover.
      return ['ENOENT', 'ENOTDIR'].includes(errnoOf(error) ?? '');
    }
  }

  /** Notes the home's processes, and exits if the home is gone. Call it at each heartbeat. */
  check(): void {
    const { paths } = this;
    const files = [
      ...(['redis', 'daemon', 'worker'] as const).map((role) => ProcessFile.of(paths, role)),
      ...managedBrowsers(paths).map(({ process }) => process),
    ];
    const owners = files.map((file) => [file.path, file.living()] as const);
    // Checked after the files are read, since they could be a new home's.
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
