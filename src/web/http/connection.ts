import type { LookupAddress } from 'node:dns';
import type { Agent, ClientRequest, OutgoingHttpHeaders, RequestOptions } from 'node:http';
import { isIP, type LookupFunction } from 'node:net';
import { failureOf, SurfError } from '../../base/errors.ts';
import { bareHost, resolveChecked, type Guard } from './guard.ts';

/** Real sites send long policies and many cookies, beyond Node's own limit of 16 KB. */
export const MAX_HEADER_BYTES = 256 * 1024;

/** Pools of open connections. Those that may be private are kept apart, so that no guarded request reuses one. */
const pools = new Map<string, Agent>();

/** A resolver that gives only the addresses that were checked. */
export const pinnedTo =
  (addresses: LookupAddress[]): LookupFunction =>
  (_hostname, { all }, answer) =>
    process.nextTick(() => (all ? answer(null, addresses) : answer(null, addresses[0]!.address, addresses[0]!.family)));

/** The proxy that the environment names for this address, if any. Loopback never goes through one. */
export async function proxyFor(url: URL): Promise<string> {
  const isNamed = Object.keys(process.env).some((name) => /^(https?|all)_proxy$/i.test(name));
  if (!isNamed || /(^|\.)localhost$|^127\.[\d.]+$|^\[::1]$/.test(url.hostname)) return '';
  return (await import('proxy-from-env')).getProxyForUrl(url.href);
}

/** A tunnel through a proxy to the checked address. The proxy resolves the name only if any address is allowed. */
export async function throughProxy(
  url: URL,
  proxy: string,
  guard: Guard,
): Promise<RequestOptions & { servername?: string }> {
  if (!/^https?:$/.test(URL.parse(proxy)?.protocol ?? ''))
    throw new SurfError('bad_setting', 'The proxy in the environment is not an http or https address.', {
      hint: 'Correct HTTPS_PROXY, HTTP_PROXY or ALL_PROXY, or name the host in NO_PROXY.',
    });
  const name = bareHost(url.hostname);
  const addresses = guard.allowPrivate
    ? []
    : await resolveChecked(name, guard).catch((error: unknown) => {
        if (failureOf(error).code !== 'host_not_found') throw error;
        throw new SurfError('host_not_found', failureOf(error).message, {
          hint: 'Check the address. To let the proxy resolve it, unchecked, add --allow-private.',
        });
      });
  const { HttpsProxyAgent } = await import('https-proxy-agent');
  const hostname = (addresses.find(({ family }) => family === 4) ?? addresses[0])?.address ?? name;
  return { agent: new HttpsProxyAgent(proxy), hostname, servername: isIP(name) ? undefined : name };
}

/** Prepares a GET that can reach only an address that the guard has passed. The function that it returns sends it. */
export async function prepareGet(
  url: URL,
  headers: OutgoingHttpHeaders,
  guard: Guard,
): Promise<(signal: AbortSignal) => ClientRequest> {
  const transport = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  const pool = `${url.protocol}${guard.allowPrivate}`;
  if (!pools.has(pool)) pools.set(pool, new transport.Agent({ keepAlive: true }));
  const proxy = await proxyFor(url);
  const route = proxy
    ? await throughProxy(url, proxy, guard)
    : { agent: pools.get(pool), lookup: pinnedTo(await resolveChecked(url.hostname, guard)) };
  const options = { ...route, headers: { host: url.host, ...headers }, maxHeaderSize: MAX_HEADER_BYTES };
  return (signal) => transport.get(url, { ...options, signal });
}
