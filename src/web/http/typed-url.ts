import { SurfError } from '../../base/errors.ts';
import { checkUrl } from './guard.ts';

/** A scheme, but not the host in `localhost:3000` or the user in `me:secret@host`. */
const SCHEME = /^(?:[a-z][a-z\d+.-]*:[/\\]|(?:about|blob|data|file|javascript|mailto|tel|view-source):)/i;
/** Hosts that seldom have a certificate: `localhost`, and IP addresses. */
const PLAIN_HOST = /^(?:(?:[\w.-]+\.)?localhost|[\d.]+|\[[^\]]*])(?:[:/?#]|$)/i;

/** Like `checkUrl`, for an address as people type or paste it: in brackets or quotes, or without its scheme. */
export function typedUrl(typed: string): URL {
  const address = typed
    .trim()
    .replace(/^<(.*)>$|^"(.*)"$|^'(.*)'$/s, '$1$2$3')
    .trim();
  if (SCHEME.test(address)) return checkUrl(address);
  if (/^(?:[.~]|\/(?!\/))/.test(address))
    throw new SurfError('invalid_url', `${address} is a path, not a web address.`);
  const rest = address.replace(/^\/\//, '');
  const url = `${PLAIN_HOST.test(rest) ? 'http' : 'https'}://${rest}`;
  return checkUrl(URL.canParse(url) ? url : address);
}
