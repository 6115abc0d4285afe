import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { errnoOf, SurfError } from '../../base/errors.ts';
import { sha256 } from '../../base/files.ts';
import type { Repository } from '../git/repository.ts';
import { badPatch, type FilePatch } from './parse.ts';
import { readState, type FileState, type Plan } from './plan.ts';
import { writeAll } from './write.ts';

interface Pending extends Plan {
  /** The patch's hash. */
  patch: string;
  /** The command that was applying it. */
  command: string;
}

/**
 * What `apply` notes of a patch in git's own folder: its plan while the files are written, since no file system changes
 * several at once, and afterwards its hash.
 */
export class Journal {
  private readonly patch: string;
  private readonly pendingFile: string;
  private readonly appliedFile: string;

  constructor(
    private readonly repository: Repository,
    patches: FilePatch[],
  ) {
    const folder = repository.line(['rev-parse', '--absolute-git-dir']);
    this.patch = sha256(JSON.stringify(patches));
    this.pendingFile = join(folder, 'surf-applying.json');
    this.appliedFile = join(folder, 'surf-applied');
  }

  /** Whether surf has applied this patch here before. */
  get wasApplied(): boolean {
    return existsSync(this.appliedFile) && readFileSync(this.appliedFile, 'utf8').includes(this.patch);
  }

  /** The rest of this patch, if a killed command has left it half-applied. Another patch must wait for that one. */
  unfinished(): Plan | undefined {
    if (!existsSync(this.pendingFile)) return undefined;
    const { patch, command, writes, files } = JSON.parse(readFileSync(this.pendingFile, 'utf8')) as Pending;
    const isAs = (path: string, state: FileState | null): boolean =>
      readState(this.repository.top, path)?.text === state?.text;
    const isBegun = writes.some(({ path, before }) => !isAs(path, before));
    const isUntouched = writes.every(({ path, before, after }) => isAs(path, before) || isAs(path, after));
    // Whoever has edited or restored its files since has dealt with it.
    if (!isBegun || !isUntouched) return undefined;
    const rest = writes.filter(({ path, before }) => isAs(path, before));
    if (patch === this.patch) return { writes: rest, files };
    if (rest.length === 0) return undefined;
    throw badPatch('An earlier patch was interrupted, and is half-applied.', `Finish it first: ${command}`);
  }

  /** Makes a plan's writes. `isResumed` if the plan is from `unfinished`, whose note then stays as it is. */
  write(plan: Plan, command: string, isResumed: boolean): void {
    const pending: Pending = { ...plan, patch: this.patch, command };
    try {
      if (!isResumed) writeFileAtomic.sync(this.pendingFile, JSON.stringify(pending), { mode: 0o600 });
    } catch (cause) {
      // A sandbox may let the working tree be changed, and not git's folder.
      if (!isDenied(cause))
        throw new SurfError('output_unwritable', `${this.pendingFile} cannot be written.`, { cause });
      return writeAll(this.repository.top, plan.writes);
    }
    try {
      writeAll(this.repository.top, plan.writes);
    } catch (error) {
      // Those writes are undone.
      if (!isResumed) rmSync(this.pendingFile);
      throw error;
    }
    appendFileSync(this.appliedFile, `${this.patch}\n`);
    rmSync(this.pendingFile, { force: true });
  }
}

const isDenied = (error: unknown): boolean => ['EACCES', 'EPERM', 'EROFS'].includes(errnoOf(error) ?? '');
