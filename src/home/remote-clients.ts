import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readValidated } from '../base/json-file.ts';
import { scopes } from '../contract/protocol.ts';
import type { Paths } from './paths.ts';
import { ProcessFile } from './processes.ts';

/* The host's list of remote clients, one file each. It has no client's key: only the hash of its certificate. */

const clientSchema = z.object({
  id: z.string().regex(/^[0-9a-f]{32}$/),
  label: z.string(),
  scope: z.enum(scopes),
  created_at: z.string(),
  fingerprint: z.string(),
});
export type RemoteClient = z.output<typeof clientSchema>;

const listenerSchema = z.object({ pid: z.int(), address: z.string().nullable(), trouble: z.string().nullable() });
export type ListenerState = z.output<typeof listenerSchema>;

type RemoteFolder = Pick<Paths, 'remote'>;

const clientsFolder = ({ remote }: RemoteFolder): string => join(remote, 'clients');
export const clientFile = (paths: RemoteFolder, label: string): string => join(clientsFolder(paths), `${label}.json`);
export const stagingRoot = ({ remote }: Paths): string => join(remote, 'files');
export const stagingFolderOf = (paths: Paths, { id }: RemoteClient): string => join(stagingRoot(paths), id);

/** Undefined if there is no such client. It throws if the client's file cannot be read. */
export const readClient = (paths: RemoteFolder, label: string): RemoteClient | undefined =>
  readValidated(clientFile(paths, label), clientSchema);

/** A client whose file is damaged is not authorized, and keeps no other out. */
export function findClient(paths: Paths, label: string): RemoteClient | undefined {
  try {
    return readClient(paths, label);
  } catch {
    return undefined;
  }
}

export function listClients(paths: Paths): RemoteClient[] {
  const names = existsSync(clientsFolder(paths)) ? readdirSync(clientsFolder(paths)).toSorted() : [];
  return names.flatMap((name) => (name.endsWith('.json') && findClient(paths, name.slice(0, -'.json'.length))) || []);
}

/** The file in which the daemon says where it listens. */
export const listenerFile = ({ run }: Paths): string => join(run, 'listener.json');

/** Where the running daemon listens or, if it cannot, why not. */
export function listenerOf(paths: Paths): Omit<ListenerState, 'pid'> {
  const { pid, address = null, trouble = null } = readValidated(listenerFile(paths), listenerSchema) ?? {};
  const isCurrent = pid !== undefined && pid === ProcessFile.of(paths, 'daemon').living()?.pid;
  return isCurrent ? { address, trouble } : { address: null, trouble: null };
}
