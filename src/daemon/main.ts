import type { Socket } from 'node:net';
import { failureOf } from '../base/errors.ts';
import { keepRecordings } from '../commands/workflows/keep-recording.ts';
import { listenPrivately } from '../home/listener.ts';
import { shareSocket } from '../home/share-socket.ts';
import { startStoreUpkeep } from './store-upkeep.ts';
import type { Daemon } from './execute.ts';
import { serveCaller } from './gateway.ts';
import { httpOnDemand } from './http/on-demand.ts';
import { notifyForever } from './notify/index.ts';
import { serveProfiles } from './profiles.ts';
import { startOutputWriter } from './output-writer.ts';
import { startServices } from './services.ts';
import { startSheetWriter } from './sheet-writer.ts';

const services = startServices('daemon');
const { paths, log } = services;
const hub = serveProfiles(services);
const daemon: Daemon = { ...services, hub, dashboardUrl: httpOnDemand(services, () => daemon) };

function shareWithGroup(): void {
  const { isSocketShared, socketGroup } = services.settings;
  try {
    if (isSocketShared) shareSocket(paths.socket, socketGroup!);
  } catch (error) {
    log.warn(`${failureOf(error).message} ${failureOf(error).hint}`);
  }
}

/** The callers' sockets come last, so that a command which has reached the daemon finds all of it. */
async function listen(): Promise<void> {
  await listenPrivately(paths.hubSocket, (socket) => hub.accept(socket), log);
  await listenPrivately(paths.extensionSocket, (socket) => hub.extensions.accept(socket), log);
  const { listen: address, isSocketShared } = services.settings;
  if (address || isSocketShared) void (await import('./remote/staging.ts')).sweepStagingForever(daemon);
  if (address) await (await import('./remote/listener.ts')).listenForRemoteClients(daemon, address);
  const members = isSocketShared ? await import('./remote/connection.ts') : undefined;
  const serveShared = (socket: Socket): void =>
    serveCaller(socket, daemon, members && (({ member }) => members.serveGroupMember(socket, member, daemon)));
  await listenPrivately(paths.socket, serveShared, log, shareWithGroup);
  await listenPrivately(paths.daemonSocket, (socket) => serveCaller(socket, daemon), log);
}

void listen().then(() => keepRecordings(daemon));
void notifyForever(services);
startOutputWriter(services);
startSheetWriter(services);
startStoreUpkeep(services);
