import { listenPrivately } from '../home/listener.ts';
import { startStoreUpkeep } from './store-upkeep.ts';
import type { Daemon } from './execute.ts';
import { serveCaller } from './gateway.ts';
import { httpOnDemand } from './http/on-demand.ts';
import { notifyForever } from './notify/index.ts';
import { serveProfiles } from './profiles.ts';
import { startOutputWriter } from './output-writer.ts';
import { startServices } from './services.ts';

const services = startServices('daemon');
const { paths, log } = services;
const hub = serveProfiles(services);
const daemon: Daemon = { ...services, hub, dashboardUrl: httpOnDemand(services, () => daemon) };

/** The callers' sockets come last, so that a command which has reached the daemon finds all of it. */
async function listen(): Promise<void> {
  await listenPrivately(paths.hubSocket, (socket) => hub.accept(socket), log);
  await listenPrivately(paths.extensionSocket, (socket) => hub.extensions.accept(socket), log);
  const { listen: address } = services.settings;
  if (address) await (await import('./remote/listener.ts')).listenForRemoteClients(daemon, address);
  for (const path of [paths.socket, paths.daemonSocket])
    await listenPrivately(path, (socket) => serveCaller(socket, daemon), log);
}

void listen();
void notifyForever(services);
startOutputWriter(services);
startStoreUpkeep(services);
