import { errnoOf, SurfError } from '../../base/errors.ts';
import { runInterruptibly } from '../../base/interruptible.ts';

export const TIME_LIMIT_SECONDS = 60;

export const tooSlow = (): SurfError =>
  new SurfError('content_unreadable', `The content could not be read within ${TIME_LIMIT_SECONDS} s.`);

/** Runs synchronous work on untrusted markup, which may be made to take for ever or to overflow the stack. */
export function withinLimits<Result>(work: () => Result): Result {
  try {
    return runInterruptibly(work, TIME_LIMIT_SECONDS * 1000);
  } catch (error) {
    if (errnoOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw tooSlow();
    if (error instanceof RangeError)
      throw new SurfError('content_unreadable', 'The content is too deeply nested or too large to read.', {
        cause: error,
      });
    throw error;
  }
}
