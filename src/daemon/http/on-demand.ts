import type { Services } from '../../engine/services.ts';
import { handlers } from '../../commands/index.ts';
import { messageOf } from '../../base/errors.ts';
import type { CommandName } from '../../contract/index.ts';
import { execute, type Daemon } from '../execute.ts';
import { credentialOf, lastAddress, LOOPBACK, tokenFor, type Address } from '../../home/http-address.ts';
import type { Engine } from './engine.ts';

const ignore = (): void => {};

/** Returns a function that gives the dashboard's address. Until that is wanted, none of the server's code is loaded. */
export function httpOnDemand(services: Services, daemon: () => Daemon): Daemon['dashboardUrl'] {
  const { settings, paths, log } = services;
  const engine: Engine = {
    services,
    // `remote.run` is part of the remote link.
    commandNames: Object.keys(handlers).filter((name) => name !== 'remote.run') as CommandName[],
    execute: (command, input, { scope, session, ...channel }) => {
      const caller = { via: 'http' as const, session, credential: credentialOf(scope, paths) };
      return execute(command, input, { ...daemon(), caller, update: ignore, warn: ignore, ...channel });
    },
  };
  let serving: Promise<Address> | undefined;
  const serve = (): Promise<Address> =>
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
  return async (scope) => {
    const { port, token } = await serve();
    return `http://${LOOPBACK}:${port}/?token=${tokenFor(scope, token)}`;
  };
}
