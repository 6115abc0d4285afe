import { constants } from 'node:crypto';
import { once } from 'node:events';
import { isIP, type AddressInfo, type Socket } from 'node:net';
import { createServer, type Server, type TLSSocket } from 'node:tls';
import { errnoOf, messageOf } from '../../base/errors.ts';
import { writeAtomically } from '../../base/files.ts';
import { poll } from '../../base/poll.ts';
import { HANDSHAKE_MS } from '../../contract/remote-protocol.ts';
import { listenerFile, type ListenerState } from '../../home/remote-clients.ts';
import { hostIdentity } from '../../home/remote-identity.ts';
import { endpointOf } from '../../home/setting-types.ts';
import type { Daemon } from '../execute.ts';
import { serveRemoteClient } from './connection.ts';

/** The most connections that have yet to prove a credential. Any more are closed before they cost a handshake. */
const MAX_UNPROVEN = 64;
const MAX_UNPROVEN_PER_ADDRESS = 16;
/** An address may appear later than the engine, as a VPN's does. */
const RETRY_MS = 2000;

const peerOf = ({ remoteAddress, remotePort }: Socket): string => `${remoteAddress} ${remotePort}`;

async function makeServer(daemon: Daemon): Promise<Server> {
  const { key, certificate: cert } = await hostIdentity(daemon.paths);
  const server = createServer({
    key,
    cert,
    minVersion: 'TLSv1.3',
    secureOptions: constants.SSL_OP_NO_TICKET,
    // TLS proves that the client has its certificate's key. Whose certificate that is, our own list says, and no CA.
    requestCert: true,
    rejectUnauthorized: false,
    ca: cert,
    noDelay: true,
  });
  const unproven = new Map<string, { address: string | undefined; timer: NodeJS.Timeout }>();
  const forget = (peer: string): void => {
    clearTimeout(unproven.get(peer)?.timer);
    unproven.delete(peer);
  };
  server.on('connection', (socket: Socket) => {
    const [peer, address] = [peerOf(socket), socket.remoteAddress];
    const fromThere = [...unproven.values()].filter((other) => other.address === address).length;
    if (!address || unproven.has(peer) || unproven.size >= MAX_UNPROVEN || fromThere >= MAX_UNPROVEN_PER_ADDRESS)
      return void socket.destroy();
    // Node's own limit counts only silence, so a peer that sent a byte now and then would keep its place.
    unproven.set(peer, { address, timer: setTimeout(() => socket.destroy(), HANDSHAKE_MS) });
    socket.once('close', () => forget(peer));
  });
  server.on('secureConnection', (socket: TLSSocket) => {
    if (serveRemoteClient(socket, daemon)) forget(peerOf(socket));
  });
  return server;
}

async function listen(daemon: Daemon, wanted: string): Promise<string> {
  const server = await makeServer(daemon);
  await once(server.listen(endpointOf(wanted)), 'listening');
  server.on('error', (error) => daemon.log.warn(`A remote connection was not accepted: ${messageOf(error)}.`));
  const { address, family, port } = server.address() as AddressInfo;
  return `${family === 'IPv6' ? `[${address}]` : address}:${port}`;
}

const causes: Record<string, string> = {
  EADDRINUSE: 'another program has that port',
  EADDRNOTAVAIL: 'this machine has no such address',
};

/** Listens for remote clients, and goes on trying for as long as it cannot. Resolves after the first attempt. */
export function listenForRemoteClients(daemon: Daemon, wanted: string): Promise<void> {
  const { paths, log } = daemon;
  let last: ListenerState | undefined;
  async function attempt(): Promise<boolean> {
    const state = await listen(daemon, wanted).then(
      (address) => ({ address, trouble: null }),
      (error: unknown) => ({
        address: null,
        trouble: `${wanted}: ${causes[errnoOf(error) ?? ''] ?? messageOf(error)}`,
      }),
    );
    if (state.trouble === last?.trouble) return false;
    last = { pid: process.pid, ...state };
    if (state.address) log.info(`Listening for remote clients on ${state.address}.`);
    else log.warn(`Not listening for remote clients for now. ${state.trouble}.`);
    await writeAtomically(listenerFile(paths), JSON.stringify(last)).catch((error: unknown) =>
      log.warn(messageOf(error)),
    );
    return !!state.address;
  }
  return new Promise((resolve) => {
    // Looking a name up can take long, and the local socket must not wait for that.
    if (!isIP(endpointOf(wanted)!.host)) resolve();
    void poll(() => attempt().finally(resolve), { timeoutMs: Infinity, intervalMs: RETRY_MS });
  });
}
