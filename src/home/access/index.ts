import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { SurfError } from '../../base/errors.ts';
import { limitsOrigins } from '../../base/origins.ts';
import type { Declared, Need } from '../../contract/needs.ts';
import type { Policy } from '../../contract/policy.ts';
import { HTTP_ID_PREFIX, type Identity } from '../../contract/protocol.ts';
import { remoteFolderOf } from '../paths.ts';
import { assertInScope, isLimited } from './scope.ts';

/** Whoever asks for something, with all that limits them. A `Configuration` is one. */
export interface Asker extends Pick<Identity, 'credential' | 'policies'> {
  home: string;
}

/** The home's policy file, if it has one. A link that leads nowhere counts, and so fails closed. */
function homePolicyFile(home: string): string | undefined {
  const file = join(home, 'policy.json');
  try {
    return lstatSync(file, { throwIfNoEntry: false }) && file;
  } catch {
    // A sandbox may hide the home from a caller. The engine sees it, and judges whatever it is asked.
    return undefined;
  }
}

/** Whether anything limits the asker. If nothing does, no other code of this folder is loaded. */
export const hasLimits = ({ home, credential, policies }: Asker): boolean =>
  isLimited(credential) || !!policies?.length || !!homePolicyFile(home);

/** The home's policy, as it is now, and the asker's own. It throws if the home's is broken. */
export async function policiesOf({ home, policies = [] }: Asker): Promise<Policy[]> {
  const file = homePolicyFile(home);
  return file ? [(await import('./policy-file.ts')).readPolicy(file), ...policies] : policies;
}

/** Those of the asker's policies that limit origins. Undefined if none does. */
export async function originRulesOf(asker: Asker): Promise<Policy[] | undefined> {
  const rules = (await policiesOf(asker)).filter(limitsOrigins);
  return rules.length > 0 ? rules : undefined;
}

/** Whether the asker's credential has been revoked. A run or a schedule may be much older than that. */
export async function isRevoked({ home, credential }: Asker): Promise<boolean> {
  if (credential?.id === undefined) return false;
  if (credential.id.startsWith(HTTP_ID_PREFIX))
    return (await import('../http-address.ts')).credentialOf(credential.scope, { home }).id !== credential.id;
  const { readClient } = await import('../remote-clients.ts');
  return readClient({ remote: remoteFolderOf(home) }, credential.label)?.id !== credential.id;
}

/** Refuses what the asker's scope or policies do not allow. With no limit, `needsOf` is not even called. */
export async function assertNeedsMet(asker: Asker, needsOf: () => Need[] | Promise<Need[]>): Promise<void> {
  if (await isRevoked(asker))
    throw new SurfError('credential_refused', `The credential "${asker.credential!.label}" has been revoked.`);
  if (!hasLimits(asker)) return;
  const needs = await needsOf();
  assertInScope(asker.credential, needs);
  // No policy has a rule for these, so a broken one does not keep anybody from an answer, or from stopping the engine.
  if (needs.every(({ reach }) => reach === 'rounds' || reach === 'host')) return;
  const { assertWithinPolicies } = await import('./policy-rules.ts');
  assertWithinPolicies(await policiesOf(asker), needs, asker.credential?.folder);
}

/** The one check of a request, wherever it runs: in the daemon, in a workflow's step or in the caller. */
export const assertPermitted = (asker: Asker, command: Declared | string, input: object): Promise<void> =>
  assertNeedsMet(asker, async () => {
    const [{ needsOf }, { commands }] = await Promise.all([
      import('../../contract/needs.ts'),
      import('../../contract/index.ts'),
    ]);
    const declared = typeof command === 'string' ? (commands as Record<string, Declared>)[command] : command;
    if (declared?.input) return needsOf(declared, input as Record<string, unknown>);
    return [{ reach: 'host', by: command as string, isChange: true }];
  });
