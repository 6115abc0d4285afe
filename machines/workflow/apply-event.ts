import type { Draft } from './draft.ts';
import { fail, finish, advancePast, problemOf } from './step-outcomes.ts';
import type { Harm, StepEvent } from './events.ts';
import { MAX_BACKOFF_MS, MAX_CRASHES } from './limits.ts';
import type { CommandStep } from './plan.ts';
import type { Problem, Branch } from './record.ts';
import { isHalted } from './tasks.ts';
import type { Bound } from './template.ts';
import { keepInput, walk } from './interpreter.ts';

const CRASH_PAUSE_MS = 250;
const interruptedProblem: Problem = {
  code: 'outcome_unknown',
  message: 'The engine stopped while the step was under way.',
};

function succeed(draft: Draft, branch: Branch, bound: Bound): void {
  try {
    finish(draft, branch, draft.keep(bound));
  } catch (error) {
    fail(draft, branch, problemOf(error));
  }
}

/** Retries a failed or interrupted step where that is safe, and otherwise fails it or leaves it to a person. */
function handleFailure(draft: Draft, branch: Branch, problem: Problem, harm: Harm): void {
  const task = branch.task!;
  const { repeatable, route, retry } = draft.nodeOf(task) as CommandStep;
  if (harm === 'unknown') {
    // A round is queued under a key of its attempt, so queuing it again finds the same one.
    if (!repeatable && route !== 'round') return draft.update(task, { status: 'unknown', problem });
    const crashes = (task.crashes ?? 0) + 1;
    if (crashes <= MAX_CRASHES)
      return draft.update(task, { status: 'pausing', crashes, until: draft.at + CRASH_PAUSE_MS * (crashes - 1) });
    const message = `The step was cut off ${crashes} times: ${problem.message}`;
    return draft.update(task, { status: repeatable ? 'failed' : 'unknown', problem: { code: 'crash_loop', message } });
  }
  if (!retry || task.attempt > retry.times || !(repeatable || harm === 'harmless')) return fail(draft, branch, problem);
  const until = draft.at + Math.min(MAX_BACKOFF_MS, Math.round(retry.delayMs * retry.factor ** (task.attempt - 1)));
  draft.update(task, { status: 'pausing', attempt: task.attempt + 1, child: undefined, problem, until });
}

function applyDecision(draft: Draft, branch: Branch): void {
  const task = branch.task!;
  const node = draft.nodeOf(task);
  // A person has dealt with the lost tab, so the run goes on in the tab that its flags name now.
  if (task.problem?.code === 'tab_gone') branch.tabId = null;
  switch (task.decision!) {
    case 'skip':
      draft.mark(task, { status: 'skipped' });
      return advancePast(draft, branch, draft.note({ value: null }));
    case 'answer':
      return succeed(draft, branch, { value: task.answer ?? true });
    case 'reject':
      return fail(draft, branch, { code: 'rejected', message: task.answer ?? 'A person said no.' });
    case 'rejoin':
      return draft.update(task, { status: 'awaiting' });
    case 'retry': {
      if (node.kind !== 'command' || !task.input) return void (branch.task = null);
      // A round that may have been queued keeps its key, and is found rather than sent again.
      const attempt = task.attempt + Number(node.route !== 'round' || task.child !== undefined);
      try {
        // The step may have been corrected.
        const input = keepInput(draft, branch, node);
        return draft.update(task, { status: 'running', attempt, input, crashes: undefined, child: undefined });
      } catch (error) {
        return fail(draft, branch, problemOf(error));
      }
    }
  }
}

/** Acts on a task whose time has come, or on a person's decision. Returns whether there was either. */
function wakeIfDue(draft: Draft, branch: Branch): boolean {
  const { task } = branch;
  if (!task || isHalted(draft.run)) return false;
  if (task.status === 'decided') applyDecision(draft, branch);
  else if (task.until === undefined || task.until > draft.at) return false;
  else if (task.status === 'pausing') draft.update(task, { status: 'running', startedAt: draft.at });
  else if (task.status === 'sleeping') finish(draft, branch);
  else fail(draft, branch, { code: 'not_answered', message: 'Nobody answered in time.' });
  return true;
}

function applyStepEvent(draft: Draft, event: StepEvent): boolean {
  const { strands } = draft.run;
  if (event.type === 'woke') return false;
  if (event.type === 'recovered') {
    const running = strands.filter(({ task }) => task?.status === 'running');
    for (const branch of running) handleFailure(draft, branch, interruptedProblem, 'unknown');
    return running.length > 0;
  }
  const branch = strands.find(
    ({ task }) => task?.number === event.number && (task.status === 'running' || task.status === 'awaiting'),
  );
  if (!branch || ('of' in event && event.of !== branch.task!.child)) return false;
  if ((draft.nodeOf(branch.task!) as CommandStep).route === 'page')
    branch.restsUntil = draft.at + draft.plan.stepDelayMs;
  if (event.type === 'step.queued') draft.update(branch.task!, { status: 'awaiting', child: event.child });
  if (event.type === 'step.failed') handleFailure(draft, branch, event.problem, event.harm);
  if (event.type === 'step.finished') {
    if (event.tabId !== undefined) branch.tabId = event.tabId;
    succeed(draft, branch, { value: event.value, details: event.details, text: event.text });
  }
  return true;
}

/** Applies the runner's event, then starts whatever can start. Returns whether anything changed. */
export function progress(draft: Draft, event: StepEvent): boolean {
  const changes = [
    applyStepEvent(draft, event),
    ...draft.run.strands.map((branch) => wakeIfDue(draft, branch)),
    walk(draft),
  ];
  return changes.includes(true);
}
