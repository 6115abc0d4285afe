import { createContext, Script } from 'node:vm';
import { errnoOf, SurfError } from '../../base/errors.ts';

export const TIME_LIMIT_SECONDS = 60;

export const tooSlow = (): SurfError =>
  new SurfError('content_unreadable', `The content could not be read within ${TIME_LIMIT_SECONDS} s.`);

const context = createContext();
const call = new Script('work()');

/** Runs synchronous work on untrusted markup. No timer can interrupt such work, but the time limit of `vm` can. */
export function withinLimits<Result>(work: () => Result): Result {
  try {
    return call.runInContext(Object.assign(context, { work }), { timeout: TIME_LIMIT_SECONDS * 1000 }) as Result;
  } catch (error) {
    if (errnoOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw tooSlow();
    if (error instanceof RangeError)
      throw new SurfError('content_unreadable', 'The content is too deeply nested or too large to read.', {
        cause: error,
      });
    throw error;
  } finally {
    context.work = undefined;
  }
}
