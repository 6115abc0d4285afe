import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { SurfError, type Failure } from '../../base/errors.ts';

export const isOpenAiRoute = ({ req }: Context): boolean => req.path.startsWith('/v1/');

const types: Record<number, string> = { 401: 'authentication_error', 403: 'permission_error', 429: 'rate_limit_error' };

/** A failure in OpenAI's shape. Clients show only the message, so that has the hint too. */
export function errorBody({ code, message, hint, details }: Failure, status: number): object {
  const openAiCode = status === 401 ? 'invalid_api_key' : code === 'unknown_provider' ? 'model_not_found' : code;
  const type = types[status] ?? (status < 500 ? 'invalid_request_error' : 'server_error');
  return {
    error: {
      message: `${message} ${hint}`,
      type,
      param: details.param ?? null,
      code: openAiCode,
      round_id: details.id,
    },
  };
}

/** OpenAI's SDKs would retry a 409 or a 429 at once, which mends neither. */
export const errorHeaders = (status: number): Record<string, string> => ({ 'X-Should-Retry': String(status >= 500) });

export function failAsOpenAi(context: Context, error: Failure, usual: ContentfulStatusCode): Response {
  const status = error.code === 'unknown_provider' ? 404 : usual;
  return context.json(errorBody(error, status), status, errorHeaders(status));
}

/** The error for something that a request asks for, and a chat site cannot do. */
export const unsupported = (param: string, why: string, hint = 'Leave it out.'): SurfError =>
  new SurfError('unsupported', `"${param}" is not supported: ${why}.`, { hint, details: { param } });

export const invalid = (param: string, why: string): SurfError =>
  new SurfError('bad_usage', `"${param}" is invalid: ${why}.`, { hint: 'Nothing was sent.', details: { param } });
