import { startStoreUpkeep } from './store-upkeep.ts';
import type { Daemon } from './execute.ts';
import { serveCaller } from './gateway.ts';
import { httpOnDemand } from './http/on-demand.ts';
import { notifyForever } from './notify/index.ts';
import { serveProfiles } from './profiles.ts';
import { startOutputWriter } from './output-writer.ts';
import { startServices } from './services.ts';
import { listenPrivately } from './sockets.ts';

const services = startServices('daemon');
const { paths } = services;
const hub = serveProfiles(services);
const daemon: Daemon = { ...services, hub, dashboardUrl: httpOnDemand(services, () => daemon) };

listenPrivately(paths.hubSocket, (socket) => hub.accept(socket));
listenPrivately(paths.extensionSocket, (socket) => hub.extensions.accept(socket));
listenPrivately(paths.socket, (socket) => serveCaller(socket, daemon));
void notifyForever(services);
startOutputWriter(services);
startStoreUpkeep(services);
