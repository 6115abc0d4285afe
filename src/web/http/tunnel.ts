import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { connect, isIPv6, type Socket } from 'node:net';
import { SurfError } from '../../base/errors.ts';
import { pinnedTo, proxyFor, throughProxy } from './connection.ts';
import { bareHost, resolveChecked, type Guard } from './guard.ts';

/** Asks the environment's proxy for a connection to `host`. */
async function tunnelThrough(proxy: URL, host: string, port: number, signal: AbortSignal): Promise<Socket> {
  const { request } = await (proxy.protocol === 'https:' ? import('node:https') : import('node:http'));
  const login = `${decodeURIComponent(proxy.username)}:${decodeURIComponent(proxy.password)}`;
  const path = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const headers = { host: path, ...(proxy.username && { 'proxy-authorization': `Basic ${btoa(login)}` }) };
  const asked = request(proxy.origin, { method: 'CONNECT', path, headers, signal }).end();
  const [{ statusCode }, socket] = (await once(asked, 'connect')) as [IncomingMessage, Socket];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new SurfError('request_broken', `The proxy at ${proxy.host} answered ${statusCode} for ${path}.`);
}

/** Opens a TCP connection to a URL's host and port, at an address that the guard has passed. */
export async function connectChecked(url: URL, guard: Guard, signal: AbortSignal): Promise<Socket> {
  const port = Number(url.port) || (url.protocol === 'https:' ? 443 : 80);
  const proxy = await proxyFor(url);
  if (proxy) {
    const { hostname } = await throughProxy(url, proxy, guard);
    return tunnelThrough(new URL(proxy), hostname!, port, signal);
  }
  const lookup = pinnedTo(await resolveChecked(url.hostname, guard));
  signal.throwIfAborted();
  const socket = connect({ host: bareHost(url.hostname), port, lookup, signal });
  await once(socket, 'connect');
  return socket;
}
