/** The origins that one policy allows and denies, as its file has them. An empty `allowedOrigins` allows any. */
export interface OriginRules {
  /** The policy's file. */
  source: string;
  allowedOrigins: string[];
  deniedOrigins: string[];
}

export interface OriginRefusal {
  source: string;
  key: 'allowedOrigins' | 'deniedOrigins';
  origin: string;
}

/** An entry of either list. What it leaves undefined matches anything. */
interface OriginPattern {
  isSecure?: boolean;
  host?: string;
  port?: number;
  /** `bare` is a host with no scheme and no `*.`, as a person names a site. */
  breadth: 'exact' | 'bare' | 'subdomains';
  hasPath: boolean;
}

const ENTRY = /^(?:(\*|https?|wss?):\/\/)?(\*?\.)?(\[[^\]]+\]|[^:/?#@\\]+)(?::(\d{1,5}|\*))?([/?#].*)?$/is;

function parseUrl(address: string): URL | undefined {
  return URL.canParse(address) ? new URL(address) : undefined;
}

/** A host with a final dot is the same host. */
const hostOf = ({ hostname }: URL): string => hostname.replace(/\.$/, '');

/** Parses `https://example.com`, `example.com`, `localhost:3000`, `*.example.com` and the like. */
export function parseOrigin(typed: string): OriginPattern | undefined {
  const [, scheme, wildcard, name, port, path = ''] = ENTRY.exec(typed.trim()) ?? [];
  const url = name === undefined || name === '*' ? undefined : parseUrl(`http://${name}`);
  if ((name !== '*' && !/^([\w-]+\.?)+$|^\[/.test(url?.hostname ?? '')) || Number(port) > 65_535) return undefined;
  const isSecure = scheme === undefined || scheme === '*' ? undefined : /^(https|wss)$/i.test(scheme);
  const usualPort = isSecure === undefined ? undefined : isSecure ? 443 : 80;
  return {
    isSecure,
    host: url && hostOf(url),
    port: port === '*' ? undefined : port ? Number(port) : usualPort,
    breadth: wildcard ? 'subdomains' : scheme ? 'exact' : 'bare',
    hasPath: !/^(\/\*{0,2})?$/.test(path),
  };
}

/** A bare host errs on the safe side: it denies every subdomain, but allows only `www`. */
function matches(entry: string, url: URL, key: OriginRefusal['key']): boolean {
  const { isSecure, host, port, breadth } = parseOrigin(entry)!;
  const [ownHost, isOwnSecure] = [hostOf(url), /^(https|wss):/.test(url.protocol)];
  const ownPort = Number(url.port) || (isOwnSecure ? 443 : 80);
  if ((isSecure ?? isOwnSecure) !== isOwnSecure || (port ?? ownPort) !== ownPort) return false;
  if (host === undefined || host === ownHost) return true;
  if (breadth === 'bare' && key === 'allowedOrigins') return ownHost === `www.${host}`;
  return breadth !== 'exact' && ownHost.endsWith(`.${host}`);
}

export const limitsOrigins = (rules: OriginRules): boolean =>
  rules.allowedOrigins.length + rules.deniedOrigins.length > 0;

/** Why one of these policies keeps surf from an address, if one does. Denial wins. Only web addresses are judged. */
export function originRefusalOf(policies: OriginRules[], address: string): OriginRefusal | undefined {
  const url = parseUrl(address);
  if (!url || !/^(http|ws)s?:$/.test(url.protocol)) return undefined;
  for (const policy of policies) {
    const isIn = (key: OriginRefusal['key']): boolean => policy[key].some((entry) => matches(entry, url, key));
    const found = { source: policy.source, origin: url.origin };
    if (isIn('deniedOrigins')) return { ...found, key: 'deniedOrigins' };
    if (policy.allowedOrigins.length > 0 && !isIn('allowedOrigins')) return { ...found, key: 'allowedOrigins' };
  }
  return undefined;
}
