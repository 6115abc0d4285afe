import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once, setMaxListeners } from 'node:events';
import { createServer, request, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { SurfError } from '../../base/errors.ts';
import { MAX_HEADER_BYTES } from './connection.ts';
import type { Guard } from './guard.ts';
import { connectChecked } from './tunnel.ts';
import { originRefusalOf } from '../../base/origins.ts';

/** All that one page may download, with its scripts, images and media. */
const MAX_PAGE_TRAFFIC_BYTES = 128 * 2 ** 20;
const ASK_FOR_PASSWORD =
  'HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm="surf"\r\nConnection: close\r\nContent-Length: 0\r\n\r\n';

/** An HTTP proxy on loopback for one page of a browser. It connects only to addresses that the guard has passed. */
export interface GuardProxy {
  url: string;
  username: string;
  password: string;
  /** Why the proxy gave no connection to a host, if it has a reason of its own. */
  failureAt: (hostname: string) => SurfError | undefined;
  close: () => void;
}

/** A request's headers as they came, without those that were for the proxy. */
const headersToForward = ({ rawHeaders }: IncomingMessage): string[] =>
  rawHeaders.filter((_, index) => !/^proxy-/i.test(rawHeaders[index - (index % 2)]!));

export async function startGuardProxy(guard: Guard): Promise<GuardProxy> {
  const [username, password] = ['surf', randomBytes(24).toString('hex')];
  const login = Buffer.from(`Basic ${btoa(`${username}:${password}`)}`);
  const failures = new Map<string, SurfError>();
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const sockets = new Set<Socket>();
  let bytes = 0;

  function track(socket: Socket): void {
    sockets.add(socket.on('error', () => {}).on('close', () => sockets.delete(socket)));
  }

  function countBytes({ length }: Buffer): void {
    if ((bytes += length) > MAX_PAGE_TRAFFIC_BYTES) close();
  }

  /** Connects to where a request is going. Otherwise the browser is cut off, so that it takes no refusal for a page. */
  async function connectFor({ headers, socket: browser }: IncomingMessage, url: URL | null): Promise<Socket | void> {
    const given = Buffer.from(headers['proxy-authorization'] ?? '');
    if (given.length !== login.length || !timingSafeEqual(given, login)) return void browser.end(ASK_FOR_PASSWORD);
    if (!url) return void browser.destroy();
    try {
      const site = await connectChecked(url, guard, closing.signal);
      track(site);
      return site;
    } catch (error) {
      if (error instanceof SurfError) failures.set(url.hostname, error);
      browser.destroy();
    }
  }

  async function forward(asked: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = asked.url!.startsWith('http://') ? URL.parse(asked.url!) : null;
    const site = await connectFor(asked, url);
    if (!site) return;
    response.once('close', () => site.destroy());
    const sent = request({
      createConnection: () => site,
      method: asked.method,
      path: url!.pathname + url!.search,
      headers: headersToForward(asked) as never,
      maxHeaderSize: MAX_HEADER_BYTES,
    });
    asked.pipe(sent.on('error', () => response.destroy()));
    const [reply] = (await once(sent, 'response')) as [IncomingMessage];
    // Chrome would take a site's 407 for ours, and send the password again.
    response.writeHead(reply.statusCode === 407 ? 403 : reply.statusCode!, reply.rawHeaders);
    pipeline(reply.on('data', countBytes), response, () => {});
  }

  async function tunnel(asked: IncomingMessage, browser: Socket, head: Buffer): Promise<void> {
    // A tunnel does not name its scheme, and also carries plain WebSockets.
    const plain = `http://${asked.url}`;
    const isPlain =
      plain.endsWith(':80') ||
      (!plain.endsWith(':443') && originRefusalOf(guard.origins ?? [], plain)?.key === 'deniedOrigins');
    const site = await connectFor(asked, URL.parse(isPlain ? plain : `https://${asked.url}`));
    if (!site) return;
    browser.write('HTTP/1.1 200 OK\r\n\r\n');
    site.on('data', countBytes).write(head);
    pipeline(browser, site, browser, () => {});
  }

  const server = createServer({ maxHeaderSize: MAX_HEADER_BYTES }, (asked, response) => {
    forward(asked, response).catch(() => response.destroy());
  });
  server.on(
    'connect',
    (asked, browser: Socket, head) => void tunnel(asked, browser, head).catch(() => browser.destroy()),
  );
  server.on('connection', track);

  function close(): void {
    closing.abort();
    server.close();
    for (const socket of sockets) socket.destroy();
  }

  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, username, password, failureAt: (hostname) => failures.get(hostname), close };
}
