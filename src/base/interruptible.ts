import { createContext, Script } from 'node:vm';

const context = createContext();
const call = new Script('work()');

/**
 * Runs synchronous work with a time limit, after which it throws ERR_SCRIPT_EXECUTION_TIMEOUT. No timer can interrupt
 * such work, but `vm` can.
 */
export function runInterruptibly<Result>(work: () => Result, timeoutMs: number): Result {
  try {
    return call.runInContext(Object.assign(context, { work }), { timeout: timeoutMs }) as Result;
  } finally {
    context.work = undefined;
  }
}
