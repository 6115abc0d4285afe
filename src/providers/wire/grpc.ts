import type { Reading } from './types.ts';

/** "Resource exhausted", as gRPC, Connect and HTTP each write it. */
const LIMIT_CODES: unknown[] = [8, 'resource_exhausted', 429];

export type Failure = Pick<Reading, 'status' | 'error'>;

/** How a reply ended, given the status code and the message of a failed call. */
export const failedCall = (code: unknown, message?: string | null): Failure => ({
  status: LIMIT_CODES.includes(code) ? 'limited' : 'failed',
  error: message || `Error ${String(code)}`,
});
