import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { sha256, writeAtomically } from '../base/files.ts';
import { HTTP_ID_PREFIX, type Credential, type Scope } from '../contract/protocol.ts';
import type { Paths } from './paths.ts';

export const LOOPBACK = '127.0.0.1';

const addressSchema = z.object({
  port: z.int().min(1).max(65_535),
  token: z.string().regex(/^[\w-]{32,}$/),
  /** The hash of the token that this one succeeded only because its port was taken. */
  succeeds: z.string().optional(),
});

type Home = Pick<Paths, 'home'>;

/** The server's port and token. They are kept in the home, so that an open page finds the next daemon. */
export type Address = z.infer<typeof addressSchema>;

const fileOf = ({ home }: Home): string => join(home, 'dashboard.json');

/** A scope's token. A narrower one is derived from the full one, so it needs no storing and ends with that. */
export const tokenFor = (scope: Scope, fullToken: string): string =>
  scope === 'full' ? fullToken : createHmac('sha256', fullToken).update(scope).digest('base64url').slice(0, 32);

/** What stays the same until the user replaces the token. */
export const lineageOf = ({ token, succeeds }: Address): string => succeeds ?? sha256(token).slice(0, 16);

/** The credential of a scope's present token. The runs and schedules that it starts end once the token is replaced. */
export function credentialOf(scope: Scope, home: Home): Credential {
  const address = lastAddress(home);
  return { label: `${scope} token`, scope, id: `${HTTP_ID_PREFIX}${address ? lineageOf(address) : ''}` };
}

/** The last address. Undefined if HTTP has never been served here, or the file is damaged. */
export function lastAddress(paths: Home): Address | undefined {
  try {
    return addressSchema.parse(JSON.parse(readFileSync(fileOf(paths), 'utf8')));
  } catch {
    return undefined;
  }
}

export function saveAddress(paths: Paths, address: Address): Promise<void> {
  return writeAtomically(fileOf(paths), `${JSON.stringify(address)}\n`, 0o600);
}
