import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { errnoOf, messageOf, SurfError } from '../../base/errors.ts';
import { mintToken } from '../../base/loopback-guards.ts';
import { saveAddress, lastAddress, lineageOf, LOOPBACK, type Address } from '../../home/http-address.ts';
import { createApp } from './app.ts';
import type { Engine } from './engine.ts';

async function listen(port: number): Promise<Server> {
  const server = createServer();
  await once(server.listen(port, LOOPBACK), 'listening').catch((error: unknown) => {
    const why = errnoOf(error) === 'EADDRINUSE' ? 'another program has it' : messageOf(error);
    throw new SurfError('bad_setting', `The dashboard cannot use port ${port}: ${why}.`, {
      details: { port },
      hint: 'Free the port, or run `surf down` and set SURF_DASHBOARD_PORT to another (0 picks a free one).',
    });
  });
  return server;
}

/** Starts the server, and returns its address. */
export async function serveHttp(engine: Engine): Promise<Address> {
  const { settings, paths, log } = engine.services;
  const last = lastAddress(paths);
  const server = await (settings.dashboardPort === 0 && last
    ? listen(last.port).catch(() => listen(0))
    : listen(settings.dashboardPort));
  const { port } = server.address() as AddressInfo;
  // A new port gets a new token: open pages go on sending the old one to the old port, whoever has that now.
  const token = port === last?.port ? last.token : mintToken();
  const respond = getRequestListener(createApp(engine, token).fetch, { overrideGlobalObjects: false });
  server.on('request', (request, response) => void respond(request, response));
  try {
    if (token !== last?.token) await saveAddress(paths, { port, token, succeeds: last && lineageOf(last) });
  } catch (error) {
    server.close();
    throw error;
  }
  log.info(`Serving HTTP on port ${port}.`);
  return { port, token };
}
