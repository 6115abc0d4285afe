import { MAX_MATCH_MS } from '../../machines/workflow/limits.ts';
import { StepFault } from '../../machines/workflow/plan.ts';
import { messageOf } from '../../src/base/errors.ts';
import { runInterruptibly } from '../../src/base/interruptible.ts';

/** Tests a pattern with a time limit. A page's text can make one backtrack for hours, which would freeze the worker. */
export function matches(pattern: string, text: string): boolean {
  try {
    return runInterruptibly(() => new RegExp(pattern).test(text), MAX_MATCH_MS);
  } catch (error) {
    throw new StepFault('bad_value', `"matches" could not be tested: ${messageOf(error)}.`);
  }
}
