import { constants } from 'node:fs';
import { mkdir, open, rename, rm, stat, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { z } from 'zod';
import { isOnHost, ON_HOST } from '../../base/client-paths.ts';
import { causeOf, errnoOf, SurfError } from '../../base/errors.ts';
import { callersId } from '../../contract/fields.ts';
import type { Credential } from '../../contract/protocol.ts';
import { assertTransferable, CHUNK_BYTES, type Transfers } from '../../contract/remote-protocol.ts';
import { assertNeedsMet, type Asker } from '../../home/access/index.ts';
import { outOfScope } from '../../home/access/scope.ts';
import type { Settings } from '../../home/settings.ts';
import { versionOf, type Staging } from './staging.ts';

interface Context {
  staging: Staging;
  credential: Credential;
  settings: Settings;
  asker: Asker;
}

type Transfer<Name extends keyof Transfers> = (
  input: Transfers[Name][0],
  context: Context,
) => Promise<Transfers[Name][1]>;

const size = z.int().min(0);
const schemas = {
  'transfer.put': z.object({ path: z.string(), draft: callersId, bytes: size, offset: size, base64: z.string() }),
  'transfer.folder': z.object({ path: z.string() }),
  'transfer.get': z.object({ path: z.string(), offset: size }),
  'transfer.release': z.object({
    space: z.string(),
    versions: z.record(z.string(), z.string()),
    keepsFolders: z.boolean().optional(),
  }),
};

function assertMaySend({ credential }: Context): void {
  if (credential.scope === 'read') throw outOfScope(credential, 'Sending a file', 'rounds');
}

async function assertRoomFor(bytes: number, { staging, settings }: Context): Promise<void> {
  const { bavail, bsize } = await statfs(staging.folder);
  if (bavail * bsize - bytes < settings.minFreeMegabytes * 2 ** 20)
    throw new SurfError('disk_full', 'The host has too little free space for this file.');
}

const put: Transfer<'transfer.put'> = async ({ path, draft, bytes, offset, base64 }, context) => {
  const { staging } = context;
  const [final, partial] = [staging.pathOf(path), staging.pathOf(`draft-${draft}`)];
  const chunk = Buffer.from(base64, 'base64');
  assertMaySend(context);
  assertTransferable('The file', bytes);
  await mkdir(staging.folder, { recursive: true, mode: 0o700 });
  const file = await open(partial, constants.O_WRONLY | constants.O_CREAT, 0o600);
  try {
    await assertRoomFor(bytes - offset, context);
    if (offset > (await file.stat()).size || offset + chunk.length > bytes) throw new Error('a part is out of place');
    if ((await file.write(chunk, 0, chunk.length, offset)).bytesWritten < chunk.length)
      throw new Error('the disk is full');
    if (offset + chunk.length < bytes) return { version: '' };
    // A run may need the file after the machine has restarted.
    await file.sync();
    await mkdir(dirname(final), { recursive: true, mode: 0o700 });
    await rename(partial, final);
    return { version: versionOf(await file.stat()) };
  } catch (error) {
    await rm(partial, { force: true });
    if (error instanceof SurfError) throw error;
    throw new SurfError('engine_unavailable', `The host could not take the file: ${causeOf(error)}.`);
  } finally {
    await file.close();
  }
};

const folder: Transfer<'transfer.folder'> = async ({ path }, context) => {
  assertMaySend(context);
  await mkdir(context.staging.pathOf(path), { recursive: true, mode: 0o700 });
  return {};
};

const get: Transfer<'transfer.get'> = async ({ path, offset }, { staging, asker }) => {
  if (isOnHost(path))
    await assertNeedsMet(asker, () => [{ reach: 'files', by: "A path on the engine's machine", isChange: false }]);
  const whole = isOnHost(path) ? path.slice(ON_HOST.length) : staging.pathOf(path);
  try {
    if (!(await stat(whole)).isFile()) throw new Error('it is not a regular file');
    const file = await open(whole);
    try {
      const stats = await file.stat();
      assertTransferable(path, stats.size);
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, offset);
      return { base64: buffer.toString('base64', 0, bytesRead), bytes: stats.size, version: versionOf(stats) };
    } finally {
      await file.close();
    }
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return null;
    if (error instanceof SurfError) throw error;
    throw new SurfError('input_unreadable', `${path} cannot be read: ${causeOf(error)}.`);
  }
};

const release: Transfer<'transfer.release'> = async ({ space, versions, keepsFolders }, { staging }) => {
  await staging.release(space, versions, keepsFolders);
  return {};
};

const transfers = { 'transfer.put': put, 'transfer.folder': folder, 'transfer.get': get, 'transfer.release': release };

export const isTransfer = (name: string): name is keyof Transfers => Object.hasOwn(transfers, name);

/** Moves a part of a file between a client and its staging folder. Only the scope `full` reads outside that. */
export async function runTransfer(name: keyof Transfers, given: unknown, context: Context): Promise<unknown> {
  const input = schemas[name].safeParse(given).data;
  if (!input) throw new SurfError('bad_usage', `The input of ${name} is not valid.`);
  return transfers[name](input as never, context);
}
