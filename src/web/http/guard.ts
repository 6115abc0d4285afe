import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import ipaddr from 'ipaddr.js';
import { errnoOf, SurfError } from '../../base/errors.ts';
import type { OriginRules } from '../../base/origins.ts';

/** Which hosts a request may reach. */
export interface Guard {
  allowPrivate: boolean;
  /** The policies that limit origins, if there are any. */
  origins?: OriginRules[];
  /** Resolves a name. By default, the system does. */
  lookup?: (hostname: string) => Promise<LookupAddress[]>;
}

/** Parses an absolute address, and refuses all but http and https without credentials. */
export function checkUrl(address: string): URL {
  const url = URL.parse(address);
  if (!url) throw new SurfError('invalid_url', `${withoutCredentials(address).slice(0, 200)} is not a web address.`);
  if (url.protocol !== 'http:' && url.protocol !== 'https:')
    throw new SurfError('unsupported_scheme', `Only http and https addresses can be fetched, and not ${url.protocol}`);
  if (url.username || url.password)
    throw new SurfError('credential_url', `The address on ${url.host} has a user name or a password in it.`);
  return url;
}

/** An address as it may be shown or logged. */
export const withoutCredentials = (address: string): string =>
  address.replace(/^([\s<"']*(?:[a-z][\w+.-]*:[/\\]+)?)[^/?#]*@/i, '$1');

/** A host without the brackets that an IPv6 address has in a URL. */
export const bareHost = (hostname: string): string => hostname.replace(/^\[(.*)]$/, '$1');

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');

/** Whether an IP address is anything but an ordinary one on the Internet. */
export function isPrivateAddress(address: string): boolean {
  const ip = ipaddr.process(address);
  if (ip instanceof ipaddr.IPv4) return ip.range() !== 'unicast';
  // On an IPv6-only network every IPv4 site has a NAT64 address, so the IPv4 address inside it decides.
  if (ip.match(NAT64)) return isPrivateAddress(ip.toByteArray().slice(12).join('.'));
  return !ip.match(GLOBAL_IPV6) || ip.range() !== 'unicast';
}

async function addressesOf(host: string, guard: Guard): Promise<LookupAddress[]> {
  if (ipaddr.isValid(host)) {
    const ip = ipaddr.parse(host);
    return [{ address: ip.toString(), family: ip.kind() === 'ipv4' ? 4 : 6 }];
  }
  // As in browsers, these names are loopback whatever a resolver says.
  if (/(^|\.)localhost\.?$/i.test(host))
    return [
      { address: '127.0.0.1', family: 4 },
      { address: '::1', family: 6 },
    ];
  return (guard.lookup ? guard.lookup(host) : lookup(host, { all: true })).catch((error: unknown) => {
    // Only these say that there is no such name. Any other is the resolver's own failure.
    if (/^ENO(TFOUND|DATA)$/.test(errnoOf(error) ?? '')) return [];
    throw new SurfError('host_not_found', `The name ${host} could not be resolved just now.`, {
      details: { temporary: true },
    });
  });
}

/** A host's addresses, refused if any one is private. Connect only to these: a second lookup may give others. */
export async function resolveChecked(hostname: string, guard: Guard): Promise<LookupAddress[]> {
  const host = bareHost(hostname);
  const addresses = await addressesOf(host, guard);
  if (addresses.length === 0) throw new SurfError('host_not_found', `The name ${host} could not be resolved.`);
  const found = guard.allowPrivate ? undefined : addresses.find(({ address }) => isPrivateAddress(address));
  if (!found) return addresses;
  const subject = found.address === host ? host : `${host} (${found.address})`;
  throw new SurfError('private_network', `${subject} is a private, loopback or link-local address.`);
}
