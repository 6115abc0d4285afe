import type { Draft } from './draft.ts';
import { fail, finish, pass, problemOf } from './endings.ts';
import type { Harm, StepEvent } from './events.ts';
import { MAX_BACKOFF_MS, MAX_CRASHES } from './limits.ts';
import type { CommandStep } from './plan.ts';
import type { Problem, Branch } from './record.ts';
import { isHalted } from './state.ts';
import type { Bound } from './template.ts';
import { walk } from './walk.ts';

const CRASH_PAUSE_MS = 250;
const cutOff: Problem = { code: 'outcome_unknown', message: 'The engine stopped while the step was under way.' };

function succeed(draft: Draft, strand: Branch, bound: Bound): void {
  try {
    finish(draft, strand, draft.keep(bound));
  } catch (error) {
    fail(draft, strand, problemOf(error));
  }
}

function stumble(draft: Draft, strand: Branch, problem: Problem, harm: Harm): void {
  const task = strand.task!;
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
  if (!retry || task.attempt > retry.times || !(repeatable || harm === 'harmless')) return fail(draft, strand, problem);
  const until = draft.at + Math.min(MAX_BACKOFF_MS, Math.round(retry.delayMs * retry.factor ** (task.attempt - 1)));
  draft.update(task, { status: 'pausing', attempt: task.attempt + 1, child: undefined, problem, until });
}

function obey(draft: Draft, strand: Branch): void {
  const task = strand.task!;
  const node = draft.nodeOf(task);
  // The person has seen to it: the tab that the run's flags name now is the one to go on in.
  if (task.problem?.code === 'tab_gone') strand.tabId = null;
  switch (task.decision!) {
    case 'skip':
      draft.mark(task, { status: 'skipped' });
      return pass(draft, strand, draft.note({ value: null }));
    case 'answer':
      return succeed(draft, strand, { value: task.answer ?? true });
    case 'reject':
      return fail(draft, strand, { code: 'rejected', message: task.answer ?? 'A person said no.' });
    case 'rejoin':
      return draft.update(task, { status: 'awaiting' });
    case 'retry': {
      if (node.kind !== 'command' || !task.input) return void (strand.task = null);
      // A round that may have been queued keeps its key, and is found rather than sent again.
      const attempt = task.attempt + Number(node.route !== 'round' || task.child !== undefined);
      return draft.update(task, { status: 'running', attempt, crashes: undefined, child: undefined });
    }
  }
}

/** Acts on a time that has come, or on a person's word. Returns whether there was either. */
function wake(draft: Draft, strand: Branch): boolean {
  const { task } = strand;
  if (!task || isHalted(draft.run)) return false;
  if (task.status === 'decided') obey(draft, strand);
  else if (task.until === undefined || task.until > draft.at) return false;
  else if (task.status === 'pausing') draft.update(task, { status: 'running', startedAt: draft.at });
  else if (task.status === 'sleeping') finish(draft, strand);
  else fail(draft, strand, { code: 'not_answered', message: 'Nobody answered in time.' });
  return true;
}

function report(draft: Draft, event: StepEvent): boolean {
  const { strands } = draft.run;
  if (event.type === 'woke') return false;
  if (event.type === 'recovered') {
    const running = strands.filter(({ task }) => task?.status === 'running');
    for (const strand of running) stumble(draft, strand, cutOff, 'unknown');
    return running.length > 0;
  }
  const strand = strands.find(
    ({ task }) => task?.number === event.number && (task.status === 'running' || task.status === 'awaiting'),
  );
  if (!strand || ('of' in event && event.of !== strand.task!.child)) return false;
  if ((draft.nodeOf(strand.task!) as CommandStep).route === 'page')
    strand.restsUntil = draft.at + draft.plan.stepDelayMs;
  if (event.type === 'step.queued') draft.update(strand.task!, { status: 'awaiting', child: event.child });
  if (event.type === 'step.failed') stumble(draft, strand, event.problem, event.harm);
  if (event.type === 'step.finished') {
    if (event.tabId !== undefined) strand.tabId = event.tabId;
    succeed(draft, strand, { value: event.value, details: event.details, text: event.text });
  }
  return true;
}

/** Takes in what the runner says, then starts whatever can start. Returns whether anything changed. */
export function progress(draft: Draft, event: StepEvent): boolean {
  const changes = [report(draft, event), ...draft.run.strands.map((strand) => wake(draft, strand)), walk(draft)];
  return changes.includes(true);
}
