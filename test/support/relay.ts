import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** A cable between the engine and a port on loopback, which a test can cut. */
export async function startRelay(farPort: () => number) {
  const sockets = new Set<Socket>();
  let isPlugged = true;
  const cut = () => sockets.forEach((socket) => socket.destroy());
  const server = createServer({ noDelay: true }, (near) => {
    if (!isPlugged) return void near.destroy();
    const far = connect({ port: farPort(), host: '127.0.0.1', noDelay: true });
    for (const socket of [near, far]) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => (sockets.delete(socket), near.destroy(), far.destroy()));
    }
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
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
