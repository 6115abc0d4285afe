import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import { connect, type AddressInfo } from 'node:net';
import { onTestFinished, test as base, vi } from 'vitest';
import type { Render, Rendered } from '../../src/web/fetch/render.ts';

export const NETWORK = `${import.meta.dirname}/fetch-network.cjs`;

type Route = (response: ServerResponse, request: IncomingMessage) => unknown;

export const PROSE =
  'The tide rises twice a day along this coast, and the boats leave the harbour only when the water covers the bar. ';
export const article = (head = '', extra = ''): string =>
  `<!doctype html><title>Tides of the coast</title>${head}<nav><a href="/login">Sign in</a></nav>` +
  `<article><h1>Tides of the coast</h1>${`<p>${PROSE.repeat(5)}</p>`.repeat(6)}${extra}</article>`;
export const SHELL = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>';

export const html =
  (body: string | Buffer, status = 200, headers: object = {}): Route =>
  (response) =>
    response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
export const typed = (type: string, body: string | Buffer): Route => html(body, 200, { 'content-type': type });
export const json = (value: unknown): Route => typed('application/json', JSON.stringify(value));
export const redirect = (location: string, headers = {}): Route => html('', 302, { location, ...headers });

/** One server on loopback for every host. A route's key is a host and a path, or a path on any host. */
export async function startSite() {
  const routes: Record<string, Route> = {};
  const requests: { address: string; headers: IncomingHttpHeaders }[] = [];
  const server = createServer((request, response) => {
    const address = `${request.headers.host}${request.url}`;
    requests.push({ address, headers: request.headers });
    (routes[address] ?? routes[request.url!] ?? html('<h1>Not found</h1>', 404))(response, request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    port,
    origin: `http://127.0.0.1:${port}`,
    requests,
    asked: () => requests.map(({ address }) => address),
    serve: (more: Record<string, Route>) => void Object.assign(routes, more),
    close: () => server.close().closeAllConnections(),
  };
}

/** A proxy that notes where each tunnel was to go, and leads it to a port of the test's on loopback. */
export async function startProxy(port: number) {
  const targets: string[] = [];
  const proxy = createServer().on('connect', ({ url }, client) => {
    targets.push(url!);
    client.on('error', () => {});
    if (url!.startsWith('denied.')) return void client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  return { targets, url: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` };
}

export type Site = Awaited<ReturnType<typeof startSite>>;

/** For tests in this process. `site` gets every request, and `site.pinned` has the addresses that they were meant for. */
export const test = base.extend<{ site: Site & { pinned: string[] } }>({
  site: async ({}, use) => {
    const site = await startSite();
    const { pinned } = createRequire(import.meta.url)(NETWORK) as { pinned: string[] };
    pinned.length = 0;
    vi.stubEnv('TEST_SITE_PORT', String(site.port)).stubEnv('no_proxy', '*');
    await use({ ...site, pinned });
    site.close();
    vi.unstubAllEnvs();
  },
});

/** A stand-in for the browsers, which gives each session's page. */
export const browser = (pages: Partial<Record<Parameters<Render>[1]['session'], Partial<Rendered>>> = {}) =>
  vi.fn<Render>(async (finalUrl, { session }) => {
    const usual = { finalUrl, status: 200, headers: {}, html: article(), jsonCalls: [], humanActed: false };
    return { ...usual, ...pages[session] };
  });
