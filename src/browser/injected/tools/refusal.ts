import type { ErrorCode } from '../../../base/errors.ts';

/** Thrown in the page, it reaches the caller as a `SurfError`. */
export class Refusal extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}
