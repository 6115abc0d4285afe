import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { parseJson } from '../../../base/json-lines.ts';
import type { Policy } from '../../../contract/policy.ts';
import type { Paths } from '../../../home/paths.ts';

/** How long a guard outlasts its last command: as long as the worker keeps its own connection to a tab. */
export const GUARD_IDLE_MS = 30 * 60_000;

/** The policies of a profile's guarded tabs, in a file for each tab, so that a guard outlasts its daemon. */
export class SavedGuards {
  private readonly folder: string;

  constructor({ run }: Paths, profile: string) {
    this.folder = join(run, 'guards', profile);
  }

  /** Those that have been used lately. It removes the others. */
  get all(): { targetId: string; policies: Policy[] }[] {
    return (existsSync(this.folder) ? readdirSync(this.folder) : []).flatMap((targetId) => {
      const file = join(this.folder, targetId);
      const isRecent = Date.now() - statSync(file).mtimeMs < GUARD_IDLE_MS;
      const policies = isRecent && (parseJson(readFileSync(file, 'utf8')) as Policy[] | undefined);
      if (!policies) this.remove(targetId);
      return policies ? [{ targetId, policies }] : [];
    });
  }

  save(targetId: string, policies: Policy[]): void {
    mkdirSync(this.folder, { recursive: true });
    // A tab does not outlast the machine, so the file need not either.
    writeFileAtomic.sync(join(this.folder, targetId), JSON.stringify(policies), { fsync: false });
  }

  remove(targetId: string): void {
    rmSync(join(this.folder, targetId), { force: true });
  }
}
