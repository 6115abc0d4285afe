import { z } from 'zod';
import type { ErrorCode } from '../../base/error-codes.ts';
import { failureOf, SurfError } from '../../base/errors.ts';
import { parseJson } from '../../base/json-lines.ts';
import { REDACTED, redactTokens } from '../../base/secrets/redact.ts';
import { decodeLoosely } from '../../base/text.ts';

const MAX_REPLY_BYTES = 16 * 2 ** 20;
const MAX_QUOTED_CHARS = 300;

/** Where a model is called. */
export interface Endpoint {
  model: string;
  url: string;
  key?: string;
  timeoutMs: number;
}

export const invalidReply = ({ model }: Pick<Endpoint, 'model'>, flaw: string): SurfError =>
  new SurfError('provider_invalid_response', `The reply of ${model} is not valid: ${flaw}.`);

function codeOfStatus(status: number): ErrorCode {
  if (status === 401 || status === 403) return 'provider_authentication';
  if (status === 400 || status === 404 || status === 422) return 'provider_invalid_request';
  if (status === 429) return 'provider_rate_limited';
  return status >= 500 ? 'provider_unavailable' : 'provider_error';
}

const reason = z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]);
const refusalSchema = z.union([
  z.object({ error: reason }).transform(({ error }) => error),
  z.object({ errors: z.array(reason) }).transform(({ errors }) => errors.join('; ')),
  z.object({ detail: reason }).transform(({ detail }) => detail),
  reason,
]);

/** The error for a reply that refuses. It quotes the server's reason, without the key, which some servers repeat. */
export function refusal({ model, key }: Endpoint, status: number, body: unknown): SurfError {
  const said = refusalSchema.safeParse(body).data ?? '';
  const quoted = redactTokens(key ? said.replaceAll(key, REDACTED) : said).slice(0, MAX_QUOTED_CHARS);
  const code = codeOfStatus(status);
  return new SurfError(code, `${model} refused with status ${status}${quoted ? `: ${quoted}` : '.'}`, {
    details: { status },
    // That code's usual hint is for a chat site.
    hint: code === 'provider_error' ? "Check the account, and the server's address: surf config" : undefined,
  });
}

function callFailure(error: unknown, endpoint: Endpoint, signal: AbortSignal): SurfError {
  const { model, timeoutMs } = endpoint;
  if (signal.aborted) return new SurfError('provider_cancelled', `The call to ${model} was cancelled.`);
  const { code, message } = failureOf(error);
  if (code === 'fetch_timeout')
    return new SurfError('provider_timeout', `${model} did not answer within ${timeoutMs / 1000} s.`);
  if (code === 'response_too_large') return invalidReply(endpoint, `it is over ${MAX_REPLY_BYTES} bytes`);
  return new SurfError('provider_unavailable', `${model} could not be reached. ${message}`, { cause: error });
}

/** Posts JSON once, and gives the reply's JSON. A redirect is not followed, so the key and the page go nowhere else. */
export async function postJson(endpoint: Endpoint, body: object, signal: AbortSignal): Promise<unknown> {
  const { url, key, timeoutMs } = endpoint;
  const { request } = await import('../../web/http/request.ts');
  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
  const reply = await request(url, {
    post: { headers, body: JSON.stringify(body) },
    accept: 'application/json',
    allowPrivate: true,
    maxBytes: MAX_REPLY_BYTES,
    timeoutMs,
    signal,
  }).catch((error: unknown) => {
    throw callFailure(error, endpoint, signal);
  });
  const json = parseJson(decodeLoosely(reply.body));
  if (reply.status < 200 || reply.status >= 300) throw refusal(endpoint, reply.status, json);
  if (json === undefined) throw invalidReply(endpoint, 'it is not JSON');
  return json;
}
