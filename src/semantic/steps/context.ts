import type { ErrorCode } from '../../base/error-codes.ts';
import { SurfError } from '../../base/errors.ts';
import type { StepInput } from '../../contract/page/semantic-step.ts';
import type { Judge } from '../judge.ts';
import type { Leave, Thresholds } from '../options.ts';
import type { SemanticPage } from '../page.ts';

/** What one step of a semantic workflow is taken with. */
export interface StepContext {
  page: SemanticPage;
  judge: Judge;
  thresholds: Thresholds;
  leave: Leave;
  inputs: Record<string, string>;
  bindings: StepInput['bindings'];
  /** Aborts when the run's time is up. */
  deadline: AbortSignal;
}

/** The error of a step that cannot go on. Its code is the reason. */
export const blocked = (reason: ErrorCode, message: string): SurfError =>
  new SurfError(reason, message, { details: { status: 'blocked', reason } });

export function assertTimeLeft({ deadline }: StepContext): void {
  if (deadline.aborted) throw blocked('budget_exhaustion', "The workflow's time is up.");
}
