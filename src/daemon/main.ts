import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { hasEnded } from '../../machines/round/state.ts';
import { Hub } from '../browser/hub/hub.ts';
import { BrowserSource } from '../browser/source.ts';
import { deliver } from '../commands/files.ts';
import { messageOf } from '../contract/errors.ts';
import { tabRegistry } from '../store/tabs.ts';
import { startAdmission } from './admission.ts';
import { serveCaller } from './gateway.ts';
import { startServices } from './services.ts';

/** The socket is the user's alone from the moment that it exists. */
function listen(path: string, accept: (socket: Socket) => void): void {
  rmSync(path, { force: true });
  const umask = process.umask(0o177);
  createServer(accept).listen(path);
  process.umask(umask);
}

const services = startServices('daemon');
const { settings, paths, store, news, machine, log } = services;
const hub = new Hub(new BrowserSource(settings, paths), tabRegistry(store), {
  owner: machine,
  pageMs: settings.pageSeconds * 1000,
  log,
});

listen(paths.hubSocket, (socket) => hub.accept(socket));
listen(paths.socket, (socket) => serveCaller(socket, services, hub));
startAdmission(services, hub);

news.listen((item) => {
  if (item.kind !== 'change' || !hasEnded(item.change.state)) return;
  deliver(services, item.id).catch((error: unknown) => log.warn({ round: item.id }, messageOf(error)));
});
