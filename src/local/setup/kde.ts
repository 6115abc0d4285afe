import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { causeOf, errnoOf, messageOf, SurfError } from '../../base/errors.ts';
import { mintToken } from '../../base/loopback-guards.ts';
import { addressFiles, addressIn, portFromEnvironment } from '../../desktop/helper-address.ts';
import { createHelperApp } from '../../desktop/helper-app.ts';
import { readLocalSpaces } from '../../desktop/kde.ts';
import { withoutTitles } from '../../desktop/match-windows.ts';
import { readSpaces } from '../../desktop/spaces.ts';
import { originRulesOf } from '../../home/access/index.ts';
import type { LocalHandler } from '../handler.ts';

const LOOPBACK = '127.0.0.1';
const DEFAULT_PORT = 8765;

export const spaces: LocalHandler<'kde.spaces'> = async ({ helper }, { client }) => {
  const found = await (helper ? readSpaces(client.paths) : readLocalSpaces());
  return found.windows.length > 0 && (await originRulesOf(client.configuration)) ? withoutTitles(found) : found;
};

/** Writes a new file, and never through a file or link that another user has left at the path. */
function saveAddress(file: string, address: string): void {
  rmSync(file, { force: true });
  writeFileSync(file, `${address}\n`, { flag: 'wx', mode: 0o600 });
}

export const helper: LocalHandler<'kde.helper'> = async (input, { client, signal, update }) => {
  const [wanted, token] = [input.port ?? portFromEnvironment() ?? DEFAULT_PORT, mintToken()];
  const app = createHelperApp(token, async () => !!(await originRulesOf(client.configuration)));
  const respond = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void respond(request, response));
  await once(server.listen(wanted, LOOPBACK), 'listening').catch((error: unknown) => {
    const why = errnoOf(error) === 'EADDRINUSE' ? 'another program has it' : messageOf(error);
    throw new SurfError('bad_setting', `The helper cannot use port ${wanted}: ${why}.`, {
      hint: 'Name another with --port; 0 picks a free one.',
    });
  });
  const { port } = server.address() as AddressInfo;
  const address = `http://${LOOPBACK}:${port}/${token}`;
  const [own, ...shared] = addressFiles(client.paths) as [string, ...string[]];
  try {
    mkdirSync(client.paths.home, { recursive: true, mode: 0o700 });
    saveAddress(own, address);
    for (const file of shared) {
      try {
        saveAddress(file, address);
      } catch (error) {
        client.warn(`${file} cannot be written (${causeOf(error)}), so only surf itself will find the helper.`);
      }
    }
    update({ schema: 'surf.kde_helper_started.v1', host: LOOPBACK, port, url_file: own });
    if (!signal.aborted) await once(signal, 'abort');
    return {};
  } finally {
    server.close();
    // A later helper may have taken the files over.
    for (const file of [own, ...shared]) if (addressIn(file)?.href === address) rmSync(file);
  }
};
