import type { ErrorCode } from '../../../base/error-codes.ts';

/** An expected failure in the page. It reaches the caller as a `SurfError`. */
export class PageToolError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export const unusable = (message: string): PageToolError => new PageToolError('element_unusable', message);

/** Thrown for a selector that only Playwright can match. The engine then repeats the call with the matches. */
export class NeedsPlaywright extends Error {
  constructor(readonly selector: string) {
    super(`${selector} needs Playwright.`);
  }
}
