import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { writeAtomically } from '../../base/files.ts';
import type { Credential, Scope } from '../../contract/protocol.ts';
import type { Paths } from '../../home/paths.ts';

export const LOOPBACK = '127.0.0.1';

const addressSchema = z.object({ port: z.int().min(1).max(65_535), token: z.string().regex(/^[\w-]{32,}$/) });

/** The server's port and token. They are kept in the home, so that an open page finds the next daemon. */
export type Address = z.infer<typeof addressSchema>;

const fileOf = ({ home }: Paths): string => join(home, 'dashboard.json');

/** A scope's token. A narrower one is derived from the full one, so it needs no storing and ends with that. */
export const tokenFor = (scope: Scope, fullToken: string): string =>
  scope === 'full' ? fullToken : createHmac('sha256', fullToken).update(scope).digest('base64url').slice(0, 32);

export const credentialOf = (scope: Scope): Credential => ({ label: `${scope} token`, scope });

/** The last address. Undefined if HTTP has never been served here, or the file is damaged. */
export function lastAddress(paths: Paths): Address | undefined {
  try {
    return addressSchema.parse(JSON.parse(readFileSync(fileOf(paths), 'utf8')));
  } catch {
    return undefined;
  }
}

export function saveAddress(paths: Paths, address: Address): Promise<void> {
  return writeAtomically(fileOf(paths), `${JSON.stringify(address)}\n`, 0o600);
}
