import { existsSync, realpathSync } from 'node:fs';
import { SurfError } from '../contract/errors.ts';
import { isSecretName } from '../contract/secrets.ts';

const isSecret = (path: string): boolean =>
  isSecretName(path) || (existsSync(path) && isSecretName(realpathSync(path)));

/** For files that are uploaded as they are. A link counts under its target's name too. */
export function assertNoSecrets({ file = [], allow_sensitive }: { file?: string[]; allow_sensitive?: boolean }): void {
  const secret = allow_sensitive ? undefined : file.find(isSecret);
  if (secret) throw new SurfError('sensitive_blocked', `${secret} has the name of a secret, or links to one.`);
}
