import { linkSync, readdirSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { errnoOf } from '../base/errors.ts';
import type { Paths } from './paths.ts';
import { ProcessFile, type ProcessId } from './processes.ts';

/*
 * The supervisor is whoever owns the highest-numbered lock file. A dead owner's lock is never removed to make room,
 * which two contenders could both do: it is succeeded by the next number, which only one of them can create.
 */

function generations(paths: Paths): number[] {
  const names = existsSync(paths.run) ? readdirSync(paths.run) : [];
  return names.flatMap((name) => /^supervisor\.(\d+)$/.exec(name)?.[1] ?? []).map(Number);
}

const latest = (paths: Paths): number => Math.max(0, ...generations(paths));
const lockFile = (paths: Paths, generation: number): ProcessFile =>
  new ProcessFile(join(paths.run, `supervisor.${generation}`));

export function supervisorFile(paths: Paths): ProcessFile {
  return lockFile(paths, latest(paths));
}

/** Takes the supervisor's lock. Undefined if a living process has it. */
export function takeSupervisorLock(paths: Paths, self: ProcessId): ProcessFile | undefined {
  const previous = latest(paths);
  if (lockFile(paths, previous).living()) return undefined;
  const draft = new ProcessFile(join(paths.run, `contender.${self.pid}`));
  const lock = lockFile(paths, previous + 1);
  draft.write(self);
  try {
    linkSync(draft.path, lock.path);
  } catch (error) {
    if (errnoOf(error) === 'EEXIST') return undefined;
    throw error;
  } finally {
    rmSync(draft.path);
  }
  if (latest(paths) > previous + 1) return undefined;
  for (const old of generations(paths)) if (old <= previous) rmSync(lockFile(paths, old).path, { force: true });
  return lock;
}
