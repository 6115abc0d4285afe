import { randomBytes, timingSafeEqual } from 'node:crypto';
import { sha256 } from './files.ts';

/** A loopback name with any port, since a tunnel's local end need not have ours. */
export const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

/** Why a request is refused: DNS rebinding (a site that points its own name at loopback), or any other origin. */
export function whyForeign(hostHeader: string | undefined, origin: string | undefined): string | undefined {
  const host = hostHeader?.toLowerCase() ?? '';
  if (!LOOPBACK_HOST.test(host)) return 'The Host is not a loopback name.';
  return origin !== undefined && origin !== `http://${host}` ? 'The request comes from another origin.' : undefined;
}

export const mintToken = (): string => randomBytes(24).toString('base64url');

/** Digests have equal lengths, so the time that the comparison takes reveals nothing about the token. */
export const isToken = (offer: string | undefined, token: string): boolean =>
  !!offer && timingSafeEqual(Buffer.from(sha256(offer)), Buffer.from(sha256(token)));
