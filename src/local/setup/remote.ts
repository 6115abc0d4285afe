import { randomBytes, X509Certificate } from 'node:crypto';
import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { SurfError } from '../../base/errors.ts';
import { reportingWriteErrors } from '../../base/files.ts';
import type { Credential } from '../../client/remote/credential.ts';
import type { OutputOf } from '../../contract/index.ts';
import {
  clientFile,
  findClient,
  listClients,
  listenerOf,
  stagingFolderOf,
  type RemoteClient,
} from '../../home/remote-clients.ts';
import { createPrivateJson, hostIdentity, makeIdentity } from '../../home/remote-identity.ts';
import type { LocalHandler } from '../handler.ts';

const viewOf = ({ id, label, scope, created_at }: RemoteClient): OutputOf<'remote.revoke'> => ({
  id,
  label,
  scope,
  created_at,
});

export const authorize: LocalHandler<'remote.authorize'> = async ({ label, scope, output }, { client: { paths } }) => {
  if (lstatSync(output, { throwIfNoEntry: false }))
    throw new SurfError('output_unwritable', `${output} already exists.`, { hint: 'Name a new file.' });
  const [host, own] = [await hostIdentity(paths), await makeIdentity()];
  const client: RemoteClient = {
    id: randomBytes(16).toString('hex'),
    label,
    scope,
    created_at: new Date().toISOString(),
    fingerprint: new X509Certificate(own.certificate).fingerprint256,
  };
  if (!createPrivateJson(clientFile(paths, label), client))
    throw new SurfError('bad_usage', `The label ${label} is in use.`, {
      hint: `Choose another, or first run: surf remote revoke ${label}`,
    });
  const credential: Credential = { version: 1, label, ...own, host_certificate: host.certificate };
  await reportingWriteErrors(output, undefined, async () => {
    mkdirSync(dirname(output), { recursive: true });
    writeFileSync(output, `${JSON.stringify(credential, null, 2)}\n`, { mode: 0o600, flag: 'wx' });
  }).catch((error: unknown) => {
    rmSync(clientFile(paths, label));
    throw error;
  });
  return { ...viewOf(client), file: output, listener: listenerOf(paths) };
};

export const list: LocalHandler<'remote.list'> = async (_, { client: { paths } }) => ({
  clients: listClients(paths).map(viewOf),
  listener: listenerOf(paths),
});

/** The daemon looks for the client's file at each frame, so removing it is all that it takes. */
export const revoke: LocalHandler<'remote.revoke'> = async ({ label }, { client: { paths } }) => {
  const client = findClient(paths, label);
  rmSync(clientFile(paths, label), { force: true });
  if (!client) throw new SurfError('bad_usage', `No client is called ${label}.`, { hint: 'See: surf remote list' });
  rmSync(stagingFolderOf(paths, client), { recursive: true, force: true, maxRetries: 3 });
  return viewOf(client);
};
