import { createContext, Script } from 'node:vm';
import { MAX_MATCH_MS } from '../../machines/workflow/limits.ts';
import { StepFault } from '../../machines/workflow/plan.ts';
import { messageOf } from '../../src/base/errors.ts';

const script = new Script('new RegExp(pattern).test(text)');
const context = createContext();

/** Tests a pattern with a time limit. A page's text can make one backtrack for hours, which would freeze the worker. */
export function matches(pattern: string, text: string): boolean {
  try {
    return script.runInContext(Object.assign(context, { pattern, text }), { timeout: MAX_MATCH_MS }) as boolean;
  } catch (error) {
    throw new StepFault('bad_value', `"matches" could not be tested: ${messageOf(error)}.`);
  }
}
