import { misuse } from '../../base/errors.ts';
import type { Client } from '../../client/index.ts';
import { saveSettings } from '../../home/config-file.ts';
import { listClients } from '../../home/remote-clients.ts';
import { endpoint } from '../../home/setting-types.ts';

export function assertListenable(address: string | undefined): void {
  if (address !== undefined && address !== 'off' && !endpoint.parse(address))
    throw misuse('install', `--listen must be off, or ${endpoint.expected}.`);
}

/** Stores `install --listen` as SURF_LISTEN, and returns what the user is to be told. */
export async function saveListenAddress(address: string, { paths, configuration }: Client): Promise<string[]> {
  const isOff = address === 'off';
  await saveSettings(paths.home, { SURF_LISTEN: isOff ? '' : address });
  return [
    `The engine takes ${isOff ? 'no remote clients' : `remote clients at ${address}`} after: surf down && surf up`,
    configuration.sources.SURF_LISTEN === 'environment' && 'SURF_LISTEN is set in this shell, and that comes first.',
    !isOff && listClients(paths).length === 0 && 'Let one in with: surf remote authorize LABEL --output FILE',
  ].filter((note) => typeof note === 'string');
}
