import type { Services } from '../../engine/services.ts';
import { handlers } from '../../commands/index.ts';
import { messageOf } from '../../base/errors.ts';
import type { CommandName } from '../../contract/index.ts';
import { execute, type Daemon } from '../execute.ts';
import { lastAddress } from './address.ts';
import type { Engine } from './engine.ts';

const ignore = (): void => {};

/** Returns a function that gives the dashboard's address. Until that is wanted, none of the server's code is loaded. */
export function httpOnDemand(services: Services, daemon: () => Daemon): () => Promise<string> {
  const { settings, paths, log } = services;
  const engine: Engine = {
    services,
    commandNames: Object.keys(handlers) as CommandName[],
    execute: (command, input, channel) =>
      execute(command, input, { ...daemon(), caller: { via: 'http' }, update: ignore, warn: ignore, ...channel }),
  };
  let serving: Promise<string> | undefined;
  const serve = (): Promise<string> =>
    (serving ??= import('./server.ts')
      .then(({ serveHttp }) => serveHttp(engine))
      .catch((error: unknown) => {
        // The port may be free by the next time.
        serving = undefined;
        throw error;
      }));
  // A scraper, or a page that was left open, is waiting for this daemon.
  if (settings.dashboardPort !== 0 || lastAddress(paths))
    serve().catch((error: unknown) => log.error(messageOf(error)));
  return serve;
}
