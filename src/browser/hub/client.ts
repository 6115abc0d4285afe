import { once } from 'node:events';
import { connect } from 'node:net';
import { readLines, writeLine } from '../../base/json-lines.ts';
import type { CdpMessage, Params, Result } from '../cdp-types.ts';
import { CdpClient } from '../links/cdp-client.ts';
import type { HubCalls } from '../hub-protocol.ts';

/** The limit on the hub's own calls, which is longer than it needs to start a browser. */
const HUB_TIMEOUT_MS = 90_000;

export interface HubConnection extends Disposable {
  cdp: CdpClient;
  ask<Name extends keyof HubCalls>(name: Name, params: Params<Name>): Promise<Result<Name>>;
}

export async function connectToHub(path: string, callMs: number): Promise<HubConnection> {
  const socket = connect(path);
  await once(socket, 'connect');
  const cdp = new CdpClient((message) => writeLine(socket, message), callMs);
  // One message a macrotask, as Playwright expects of a transport.
  readLines(socket, (message: CdpMessage) => setImmediate(() => cdp.receive(message)));
  socket.on('error', () => {});
  socket.on('close', () => setImmediate(() => cdp.end('The tab, the browser or the hub has gone.')));
  return {
    cdp,
    ask: (name, params) => cdp.call(name, params, undefined, HUB_TIMEOUT_MS),
    [Symbol.dispose]: () => socket.destroy(),
  };
}
