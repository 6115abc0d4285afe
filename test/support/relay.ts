import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

interface RelayOptions {
  /** The address of both ends. */
  host?: string;
  /** Called for each connection. What it returns sees each chunk, either way, and is false to cut there. */
  tap?: () => (chunk: Buffer, isFromNear: boolean) => boolean;
}

/** A cable to a port on this machine, which a test can cut. */
export async function startRelay(farPort: () => number, { host = '127.0.0.1', tap }: RelayOptions = {}) {
  const sockets = new Set<Socket>();
  let isPlugged = true;
  const cut = () => sockets.forEach((socket) => socket.destroy());
  const server = createServer({ noDelay: true }, (near) => {
    if (!isPlugged) return void near.destroy();
    const far = connect({ port: farPort(), host, noDelay: true });
    for (const socket of [near, far]) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => (sockets.delete(socket), near.destroy(), far.destroy()));
    }
    const passes = tap?.();
    for (const socket of passes ? [near, far] : [])
      socket.on('data', (chunk: Buffer) => passes!(chunk, socket === near) || (near.destroy(), far.destroy()));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, host), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    cut,
    /** The connections that are open go silent, with no reset. New ones work. */
    silence: () => sockets.forEach((socket) => socket.unpipe().pause()),
    unplug: () => ((isPlugged = false), cut()),
    plugIn: () => void (isPlugged = true),
    close: () => (cut(), void server.close()),
  };
}
