import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { SurfError } from '../../base/errors.ts';
import type { Need } from '../../contract/needs.ts';
import { covers, type Credential, type Scope } from '../../contract/protocol.ts';

/** Whether a credential allows less than the user may do. */
export const isLimited = (credential: Credential | undefined): credential is Credential =>
  credential !== undefined && credential.scope !== 'full';

/** Where a path really leads, although its last parts may not exist yet. */
export function realPath(path: string): string {
  const whole = resolve(path);
  return existsSync(whole) ? realpathSync(whole) : join(realPath(dirname(whole)), basename(whole));
}

export const isWithin = (folder: string | undefined, path: string): boolean =>
  folder !== undefined && isAbsolute(path) && (realPath(path) + sep).startsWith(realPath(folder) + sep);

/** The least scope that meets a need. Paths in `folder`, which is the credential's own, are not the host's files. */
export function scopeFor({ reach, isChange, path }: Need, folder?: string): Scope {
  if (reach === 'rounds' || reach === 'web' || reach === 'uploads') return isChange ? 'rounds' : 'read';
  if (reach === 'pages' && !isChange) return 'read';
  return path !== undefined && isWithin(folder, path) ? 'read' : 'full';
}

export function outOfScope({ label, scope }: Credential, what: string, needed: Scope = 'full'): SurfError {
  return new SurfError('out_of_scope', `${what} needs the scope ${needed}, and "${label}" has ${scope}.`, {
    details: { scope, needed },
  });
}

/** Refuses a limited credential a run or a schedule that `owner`, another credential or the user, has started. */
export function assertOwns(credential: Credential | undefined, owner: Credential | undefined, what: string): void {
  if (!isLimited(credential)) return;
  const isOwn = isLimited(owner) && owner.label === credential.label && owner.id === credential.id;
  if (!isOwn) throw outOfScope(credential, what);
}

export function assertInScope(credential: Credential | undefined, needs: Need[]): void {
  if (!isLimited(credential)) return;
  for (const need of needs) {
    const needed = scopeFor(need, credential.folder);
    const what = need.path === undefined ? need.by : `A path on the engine's machine (${need.by})`;
    if (!covers(credential.scope, needed)) throw outOfScope(credential, what, needed);
  }
}
