import type { Agent, ClientRequest, OutgoingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { bareHost, type Guard } from './guard.ts';
import { connectChecked, pinnedTo, proxyFor } from './tunnel.ts';

/** Real sites send long policies and many cookies, beyond Node's own limit of 16 KB. */
export const MAX_HEADER_BYTES = 256 * 1024;

/** Pools of open connections. Those that may be private are kept apart, so that no guarded request reuses one. */
const pools = new Map<string, Agent>();

/** Starts a GET, or a POST of `body`, that can reach only an address that the guard has passed. */
export async function startRequest(
  url: URL,
  given: OutgoingHttpHeaders,
  guard: Guard,
  signal: AbortSignal,
  body?: string,
): Promise<ClientRequest> {
  const isSecure = url.protocol === 'https:';
  const transport = await (isSecure ? import('node:https') : import('node:http'));
  const method = body === undefined ? 'GET' : 'POST';
  const options = { method, headers: { host: url.host, ...given }, maxHeaderSize: MAX_HEADER_BYTES, signal };
  const start = (route: object): ClientRequest => {
    signal.throwIfAborted();
    // An error also reaches whoever awaits the reply, or reads its body.
    return transport
      .request(url, { ...options, ...route })
      .on('error', () => {})
      .end(body);
  };
  if (await proxyFor(url)) {
    const [tls, host] = [await import('node:tls'), bareHost(url.hostname)];
    const socket = await connectChecked(url, guard, signal);
    const servername = isIP(host) ? undefined : host;
    return start({ createConnection: () => (isSecure ? tls.connect({ socket, host, servername }) : socket) });
  }
  const pool = `${url.protocol}${guard.allowPrivate}`;
  if (!pools.has(pool)) pools.set(pool, new transport.Agent({ keepAlive: true }));
  return start({ agent: pools.get(pool), ...(await pinnedTo(url, guard)) });
}
