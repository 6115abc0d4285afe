import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

const PRELUDE = `<!doctype html><meta charset="utf-8"><script>var record = []; function log(entry) { record.push(entry) }</script>`;

/** A web site on loopback, whose pages the tests write. */
export async function startWeb() {
  const routes = new Map<string, RequestListener>();
  const server = createServer((request, response) => {
    const listener = routes.get(new URL(request.url!, 'http://any').pathname);
    if (listener) listener(request, response);
    else response.writeHead(404, { 'content-type': 'text/html' }).end('<title>Not found</title>Not found');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  function route(path: string, listener: RequestListener): string {
    routes.set(path, listener);
    return origin + path;
  }
  return {
    origin,
    route,
    page: (html: string, path = `/page-${routes.size}/`): string =>
      route(path, (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(PRELUDE + html)),
    /** The same page on another site, so that as a frame it has a process of its own. */
    elsewhere: (url: string): string => url.replace('127.0.0.1', 'elsewhere.test'),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
export type Web = Awaited<ReturnType<typeof startWeb>>;
