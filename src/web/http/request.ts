import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { errnoOf, failureOf, messageOf, SurfError } from '../../base/errors.ts';
import { assertOriginAllowed } from '../../base/policy-errors.ts';
import { build } from '../../contract/protocol.ts';
import { readBody } from './body.ts';
import { startRequest } from './connection.ts';
import { checkUrl, type Guard } from './guard.ts';
import { Pacing, rateLimited, retryAfterMs } from './pacing.ts';

export const USER_AGENT = `surf/${build.version} (a command-line reader)`;
const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_RETRIES = 3;

export interface RequestOptions extends Guard {
  /** A function is given the reply's `Content-Type`, and may throw to refuse the body unread. */
  maxBytes: number | ((contentType: string) => number);
  /** For all of it: names, redirects, waits after a 429, and the body. */
  timeoutMs: number;
  accept?: string;
  /** If false, a redirect is the reply. */
  followsRedirects?: boolean;
  /** Makes it a POST. A redirect or a 429 is then the reply. */
  post?: { headers: Record<string, string>; body: string };
  signal?: AbortSignal;
  /** Shared by requests that should all slow down when one gets a 429. */
  pacing?: Pacing;
}

export interface Reply {
  /** The address that answered, after redirects. */
  url: string;
  status: number;
  /** By lower-case name. A repeated header has one line for each value. */
  headers: Record<string, string>;
  body: Buffer;
}

/** Settles as `work` does, or fails when the signal aborts. A name lookup cannot itself be stopped. */
function untilAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
    signal.throwIfAborted();
  });
}

async function send(url: URL, options: RequestOptions, signal: AbortSignal): Promise<IncomingMessage> {
  const { post } = options;
  const headers = { 'user-agent': USER_AGENT, accept: options.accept ?? '*/*', 'accept-encoding': 'gzip, br' };
  for (;;) {
    const sent = await untilAborted(
      startRequest(url, { ...headers, ...post?.headers }, options, signal, post?.body),
      signal,
    );
    try {
      return ((await untilAborted(once(sent, 'response'), signal)) as [IncomingMessage])[0];
    } catch (error) {
      // A server may close an idle connection just as it is used again.
      if (!sent.reusedSocket || !['ECONNRESET', 'EPIPE'].includes(errnoOf(error) ?? '')) throw error;
    }
  }
}

/** Sends a request, and again after each 429 that can be waited out. */
async function sendPatiently(url: URL, options: RequestOptions, deadline: number, signal: AbortSignal) {
  const { pacing = new Pacing() } = options;
  for (let retries = 0; ; retries++) {
    await pacing.turn(url.host, deadline, signal);
    const response = await send(url, options, signal);
    if (response.statusCode !== 429 || options.post) {
      pacing.answered(url.host);
      return response;
    }
    response.destroy();
    const askedMs = retryAfterMs(response.headers['retry-after']);
    pacing.refused(url.host, askedMs ?? 1000 * 2 ** Math.min(retries, 2));
    if (retries === MAX_RETRIES) throw rateLimited(url.host, askedMs);
  }
}

/** Checks where a redirect leads. Node reads a header as Latin-1, and browsers read this one as UTF-8. */
function redirectTarget(location: string, from: URL): URL {
  const escaped = location.replaceAll(/[\x80-\xFF]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  return checkUrl(URL.parse(escaped, from.href)?.href ?? escaped);
}

const networkCauses: Record<string, string> = {
  ECONNREFUSED: 'it refused the connection',
  ECONNRESET: 'it closed the connection before the reply was whole',
  EHOSTUNREACH: 'there is no route to it',
  ENETUNREACH: 'there is no route to it',
  EPROTO: 'it does not speak https there',
};

function networkFailure(error: unknown, url: URL): SurfError {
  const code = errnoOf(error) ?? '';
  const hint = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code)
    ? 'Check the address. To trust an authority of your own, name its certificate in NODE_EXTRA_CA_CERTS.'
    : undefined;
  const cause = networkCauses[code] ?? (messageOf(error) || code);
  return new SurfError('request_broken', `${url.host} could not be read: ${cause}.`, { hint, cause: error });
}

/**
 * One request, with the guard at every redirect and limits on bytes and time. It sends no cookies. Any status is a reply,
 * except that a 429 is waited out or thrown.
 */
export async function request(address: string, options: RequestOptions): Promise<Reply> {
  const { maxBytes, timeoutMs } = options;
  const deadline = Date.now() + timeoutMs;
  const expiry = new AbortController();
  let timer = setTimeout(() => {
    // A late timer means that this process was busy, as with another page's content, which is not the site's fault.
    const lateMs = Math.max(0, Date.now() - deadline);
    timer = setTimeout(() => expiry.abort(), Math.min(lateMs, timeoutMs));
  }, timeoutMs);
  const signal = options.signal ? AbortSignal.any([options.signal, expiry.signal]) : expiry.signal;
  let url: URL | undefined;
  let response: IncomingMessage | undefined;
  let redirects = 0;
  try {
    for (url = checkUrl(address); ;) {
      assertOriginAllowed(options.origins, url.href);
      response = await sendPatiently(url, options, deadline, signal);
      const { statusCode: status = 0, headers, headersDistinct } = response;
      if (!REDIRECTS.includes(status) || !headers.location || options.followsRedirects === false || options.post) {
        const limit = typeof maxBytes === 'number' ? maxBytes : maxBytes(headers['content-type'] ?? '');
        const lines = Object.entries(headersDistinct).map(([name, values]) => [name, values!.join('\n')] as const);
        const joined = { ...Object.fromEntries(lines), 'content-type': headers['content-type'] ?? '' };
        return { url: url.href, status, headers: joined, body: await readBody(response, limit) };
      }
      response.destroy();
      if (++redirects > MAX_REDIRECTS)
        throw new SurfError('too_many_redirects', `${url.host} redirected more than ${MAX_REDIRECTS} times.`);
      url = redirectTarget(headers.location, url);
    }
  } catch (error) {
    response?.destroy();
    options.signal?.throwIfAborted();
    if (expiry.signal.aborted)
      throw new SurfError('fetch_timeout', `${url!.host} did not finish its reply within ${timeoutMs / 1000} s.`);
    if (!(error instanceof SurfError)) throw networkFailure(error, url!);
    const { code, message, ...rest } = failureOf(error);
    const isRefusal = /^(private_network|unsupported_scheme|credential_url|invalid_url|policy_denied)$/.test(code);
    throw redirects > 0 && isRefusal ? new SurfError(code, `A redirect was refused: ${message}`, rest) : error;
  } finally {
    clearTimeout(timer);
  }
}
