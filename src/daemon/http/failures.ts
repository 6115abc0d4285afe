import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { errors, type ErrorCode } from '../../base/error-codes.ts';
import { failure, type Failure } from '../../base/errors.ts';
import { refusalPage } from './refusal-page.ts';
import { failAsOpenAi, isOpenAiRoute } from './openai-errors.ts';

const statuses: { [Code in ErrorCode]?: ContentfulStatusCode } = {
  out_of_scope: 403,
  policy_denied: 403,
  key_conflict: 409,
  prompt_too_large: 413,
  internal: 500,
  record_corrupt: 500,
  browser_missing: 503,
  browser_unreachable: 503,
  engine_unavailable: 503,
  redis_unavailable: 503,
  redis_unsafe: 503,
  dispatch_unconfirmed: 504,
  disk_full: 507,
};

/** The HTTP status of an error. One that is neither the caller's mistake nor the engine's is a conflict (409). */
export function statusOf(code: ErrorCode): ContentfulStatusCode {
  return statuses[code] ?? (errors[code].exit === 'usage' ? 400 : code.startsWith('unknown_') ? 404 : 409);
}

export function fail(context: Context, error: Failure, status = statusOf(error.code)): Response {
  return isOpenAiRoute(context) ? failAsOpenAi(context, error, status) : context.json({ error }, status);
}

/** Refuses a request before it reaches a command. A person who has opened the address gets a page. */
export function refuse(context: Context, status: ContentfulStatusCode, message: string, hint: string): Response {
  if (context.req.header('sec-fetch-dest') === 'document') return refusalPage(context, status, message, hint);
  return fail(context, failure('bad_usage', message, { hint }), status);
}
