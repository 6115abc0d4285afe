import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import type { Daemon } from './execute.ts';
import { serveCaller } from './gateway.ts';
import { httpOnDemand } from './http/on-demand.ts';
import { notifyForever } from './notify/index.ts';
import { serveProfiles } from './profiles.ts';
import { keepFilesWritten } from './scribe.ts';
import { startServices } from './services.ts';

/** The socket is the user's alone from the moment that it exists. */
function listen(path: string, accept: (socket: Socket) => void): void {
  rmSync(path, { force: true });
  const umask = process.umask(0o177);
  createServer(accept).listen(path);
  process.umask(umask);
}

const services = startServices('daemon');
const { paths } = services;
const hub = serveProfiles(services);
const daemon: Daemon = { ...services, hub, dashboardUrl: httpOnDemand(services, () => daemon) };

listen(paths.hubSocket, (socket) => hub.accept(socket));
listen(paths.extensionSocket, (socket) => hub.extensions.accept(socket));
listen(paths.socket, (socket) => serveCaller(socket, daemon));
void notifyForever(services);
keepFilesWritten(services);
