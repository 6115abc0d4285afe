import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { connect, isIP, isIPv6, type LookupFunction, type Socket } from 'node:net';
import { failureOf, SurfError } from '../../base/errors.ts';
import { assertOriginAllowed } from '../../base/policy-errors.ts';
import { bareHost, resolveChecked, type Guard } from './guard.ts';

/** How long one of a host's addresses is tried before the next. Node's own 250 ms gives up on distant servers. */
const ADDRESS_ATTEMPT_MS = 2500;

/** Checks a URL's host, and gives the options with which a connection goes only to the addresses that were checked. */
export async function pinnedTo(
  url: URL,
  guard: Guard,
): Promise<{ lookup: LookupFunction; autoSelectFamilyAttemptTimeout: number }> {
  const addresses = await resolveChecked(url.hostname, guard);
  const lookup: LookupFunction = (_hostname, { all }, answer) =>
    process.nextTick(() => (all ? answer(null, addresses) : answer(null, addresses[0]!.address, addresses[0]!.family)));
  return { lookup, autoSelectFamilyAttemptTimeout: ADDRESS_ATTEMPT_MS };
}

/** The proxy that the environment names for this address, if any. Loopback never goes through one. */
export async function proxyFor(url: URL): Promise<string> {
  const isNamed = Object.keys(process.env).some((name) => /^(https?|all)_proxy$/i.test(name));
  if (!isNamed || /(^|\.)localhost$|^127\.[\d.]+$|^\[::1]$/.test(url.hostname)) return '';
  return (await import('proxy-from-env')).getProxyForUrl(url.href);
}

/** What a proxy is asked to connect to: the checked address or, if any address is allowed, the name. */
async function proxyTarget({ hostname }: URL, guard: Guard): Promise<string> {
  if (guard.allowPrivate) return bareHost(hostname);
  const addresses = await resolveChecked(hostname, guard).catch((error: unknown) => {
    const { code, message } = failureOf(error);
    if (code !== 'host_not_found') throw error;
    const hint = 'Check the address. To let the proxy resolve it, unchecked, add --allow-private.';
    throw new SurfError(code, message, { hint });
  });
  return (addresses.find(({ family }) => family === 4) ?? addresses[0]!).address;
}

/** Asks the environment's proxy for a connection to `host`. */
async function tunnelThrough(proxy: URL, host: string, port: number, signal: AbortSignal): Promise<Socket> {
  const { request } = await (proxy.protocol === 'https:' ? import('node:https') : import('node:http'));
  const login = `${decodeURIComponent(proxy.username)}:${decodeURIComponent(proxy.password)}`;
  const path = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const headers = {
    host: path,
    ...(proxy.username && { 'proxy-authorization': `Basic ${Buffer.from(login).toString('base64')}` }),
  };
  const asked = request(proxy.origin, {
    method: 'CONNECT',
    path,
    headers,
    signal,
    servername: isIP(bareHost(proxy.hostname)) ? '' : proxy.hostname,
  }).end();
  const [{ statusCode }, socket] = (await once(asked, 'connect').catch((cause: unknown) => {
    throw new SurfError('request_broken', `The proxy at ${proxy.host} could not be reached.`, { cause });
  })) as [IncomingMessage, Socket];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new SurfError('request_broken', `The proxy at ${proxy.host} answered ${statusCode} for ${path}.`);
}

/** Opens a TCP connection to a URL's host and port, at an address that the guard has passed. */
export async function connectChecked(url: URL, guard: Guard, signal: AbortSignal): Promise<Socket> {
  assertOriginAllowed(guard.origins, url.href);
  const port = Number(url.port) || (url.protocol === 'https:' ? 443 : 80);
  const proxy = await proxyFor(url);
  if (proxy) {
    if (/^https?:$/.test(URL.parse(proxy)?.protocol ?? ''))
      return tunnelThrough(new URL(proxy), await proxyTarget(url, guard), port, signal);
    throw new SurfError('bad_setting', 'The proxy in the environment is not an http or https address.', {
      hint: 'Correct HTTPS_PROXY, HTTP_PROXY or ALL_PROXY, or name the host in NO_PROXY.',
    });
  }
  const pinned = await pinnedTo(url, guard);
  signal.throwIfAborted();
  const socket = connect({ host: bareHost(url.hostname), port, ...pinned, signal });
  await once(socket, 'connect');
  return socket;
}
