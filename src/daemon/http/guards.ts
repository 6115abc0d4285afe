import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { isToken, whyForeign } from '../../base/loopback-guards.ts';
import { scopes, type Scope } from '../../contract/protocol.ts';
import { refuse } from './failures.ts';
import { REFUSAL_STYLE_SOURCE } from './refusal-page.ts';
import type { HttpBindings } from '@hono/node-server';
import { tokenFor } from '../../home/http-address.ts';
import { isOpenAiRoute } from './openai-errors.ts';

/** Room for the largest prompt, even with all but ASCII escaped. */
const MAX_BODY_MEGABYTES = 8;
/** A chat request has its files in its body, in base64. */
const MAX_CHAT_MEGABYTES = 72;
const SEE_ADDRESS = 'Use the address from: surf dashboard';

/** Refuses DNS rebinding (a site that points its own name at loopback), and any other origin, local ones too. */
export const ownOriginOnly: MiddlewareHandler = async (context, next) => {
  const why = whyForeign(context.req.header('host'), context.req.header('origin'));
  return why ? refuse(context, 403, why, SEE_ADDRESS) : next();
};

/** What the guards tell the routes: the token that the request came with, and its scope. */
export interface Guarded {
  Bindings: HttpBindings;
  Variables: { token: string; scope: Scope };
}

/** Takes the full token, or one of the narrower ones that derive from it. */
export function tokenOnly(fullToken: string): MiddlewareHandler<Guarded> {
  const known = scopes.map((scope) => ({ scope, token: tokenFor(scope, fullToken) }));
  return async (context, next) => {
    const offers = [
      context.req.query('token'),
      /^Bearer +(\S+)$/i.exec(context.req.header('authorization') ?? '')?.[1],
      // bull-board's own requests carry nothing of ours but its base path. A cookie would go to every local port.
      /^\/queues\/([^/]+)/.exec(context.req.path)?.[1],
    ];
    const found = known.find(({ token }) => offers.some((offer) => isToken(offer, token)));
    if (!found) {
      context.header('WWW-Authenticate', 'Bearer');
      return refuse(context, 401, 'The token is missing or wrong.', SEE_ADDRESS);
    }
    context.set('token', found.token);
    context.set('scope', found.scope);
    return next();
  };
}

export const boundedBody: MiddlewareHandler = (context, next) => {
  const megabytes = isOpenAiRoute(context) ? MAX_CHAT_MEGABYTES : MAX_BODY_MEGABYTES;
  const onError = (): Response => {
    // The rest of the body is never read, so the connection is of no further use.
    context.header('Connection', 'close');
    return refuse(context, 413, `The body is larger than the limit of ${megabytes} MB.`, 'Send less at once.');
  };
  return bodyLimit({ maxSize: megabytes * 1024 * 1024, onError })(context, next);
};

/** Forbids outside requests, inline scripts and framing. The token is in the address, so referrers and caching are off. */
export const securityHeaders = (styles = "'self'"): Record<string, string> => ({
  'Content-Security-Policy': `default-src 'none'; script-src 'self'; style-src ${styles}; img-src 'self' data:; font-src data:; connect-src 'self'; base-uri 'self'; form-action 'none'; frame-ancestors 'none'`,
  'Referrer-Policy': 'no-referrer',
  'Cache-Control': 'no-store',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
});

export const safeHeaders: MiddlewareHandler = async (context, next) => {
  await next();
  // bull-board sets its styles inline, and so does the page for a refusal.
  const inline = context.req.path.startsWith('/queues/') ? " 'unsafe-inline'" : '';
  const styles = context.res.status >= 400 ? REFUSAL_STYLE_SOURCE : `'self'${inline}`;
  for (const [name, value] of Object.entries(securityHeaders(styles))) context.res.headers.set(name, value);
};
