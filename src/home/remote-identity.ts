import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { errnoOf } from '../base/errors.ts';
import { readValidated } from '../base/json-file.ts';
import type { Paths } from './paths.ts';

const identitySchema = z.object({ key: z.string(), certificate: z.string() });
/** A private key and its self-signed certificate, both in PEM. */
export type TlsIdentity = z.output<typeof identitySchema>;

/** The other end knows this very certificate, so it needs no dates, and no clock can make it fail. */
const ALWAYS = { notBeforeDate: new Date('1971-01-01'), notAfterDate: new Date('9999-01-01') };

export async function makeIdentity(): Promise<TlsIdentity> {
  const { generate } = await import('selfsigned');
  const made = await generate([{ name: 'commonName', value: `surf-${randomUUID()}` }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'basicConstraints', cA: false }],
    ...ALWAYS,
  });
  return { key: made.private, certificate: made.cert };
}

/** Writes a file that only the user can read, whole or not at all. Returns false if the file exists. */
export function createPrivateJson(file: string, value: object): boolean {
  const draft = `${file}.${randomUUID()}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    writeFileAtomic.sync(draft, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });
    linkSync(draft, file);
    return true;
  } catch (error) {
    if (errnoOf(error) === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The key with which this home proves itself to its remote clients. It is made when it is first needed. */
export async function hostIdentity({ remote }: Paths): Promise<TlsIdentity> {
  const file = join(remote, 'host.json');
  if (!existsSync(file)) createPrivateJson(file, await makeIdentity());
  return readValidated(file, identitySchema)!;
}
