import type { Fields } from '../../machines/workflow/plan.ts';
import { SurfError } from '../base/errors.ts';
import { REDACTED } from '../base/secrets/redact.ts';
import type { Draft } from '../contract/page/recording.ts';
import type { Recorded, RecordedArgument, RecordedEvent, RecordedStep, TracedRequest } from './recording.ts';
import { clearWinner, isJson, rankRequests, readRequestNamed } from './requests.ts';
import { namesIn } from './templates.ts';

export interface DraftChoices {
  /** The user's word that its clicks and typing only read. */
  read?: boolean;
  request_id?: string;
}

type Step = RecordedStep & { marks: string[] };

const TYPING = ['type', 'fill'];
/** A page may ask for its results, or send its change, a moment after the last action. */
const LAST_WAIT = { tool: 'wait.network', args: { timeout: 5000 }, onError: 'continue' };

const isSame = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other);
const hasSameTarget = (one: Step, other: Step): boolean =>
  one.args.target !== undefined && isSame([one.args.target, one.frames], [other.args.target, other.frames]);

/** Whether a step adds nothing, given the one after it. */
function isRedundant(step: Step, next: Step | undefined, isFirst: boolean): boolean {
  if (!next) return false;
  if (step.effect === 'reads') return true;
  if (step.tool === 'go') return isFirst && next.tool === 'go';
  // Such a click only gave a field the focus, began a double click, or asked for the files.
  const isPart = step.effect === 'moves' || next.args.dbl === true || next.tool === 'upload';
  return step.tool === 'click' && isPart && hasSameTarget(step, next);
}

function stepsIn(events: RecordedEvent[]): Step[] {
  const steps: Step[] = [];
  for (const event of events) {
    if (event.type === 'mark') steps.at(-1)?.marks.push(event.label);
    if (event.type !== 'step') continue;
    const step: Step = { ...event, marks: [] };
    while (steps.length > 0 && isRedundant(steps.at(-1)!, step, steps.length === 1))
      step.marks.unshift(...steps.pop()!.marks);
    steps.push(step);
  }
  return steps;
}

/** The steps as a playbook has them. A frame is chosen again after each step that may have loaded a page. */
function written(steps: Step[]): Fields[] {
  const lines = steps.flatMap(({ tool, args, frames, marks }, index): Fields[] => {
    const before = steps[index - 1];
    const stays = before && isSame(before.frames, frames) && TYPING.includes(before.tool) && !before.args.submit;
    const leave = before?.frames.length ? [{ tool: 'frame.main' }] : [];
    const enter = frames.map((target) => ({ tool: 'frame.switch', args: { target } }));
    const step = {
      tool,
      ...(Object.keys(args).length > 0 && { args }),
      ...(marks.length > 0 && { description: marks.join('; ') }),
    };
    return [...(stays || tool.startsWith('dialog.') ? [] : [...leave, ...enter]), step];
  });
  const last = steps.at(-1)!;
  if (last.frames.length === 0) return lines;
  return [...lines.slice(0, -1), { ...lines.at(-1), as: '_last' }, { tool: 'frame.main' }, { yield: '%{_last}' }];
}

/** What was left out or missed, each once. */
export const warningsIn = (events: RecordedEvent[]): string[] => [
  ...new Set(events.flatMap((event) => (event.type === 'note' || event.type === 'gap' ? event.text : []))),
];

export const argumentsIn = (events: RecordedEvent[]): Record<string, RecordedArgument> =>
  Object.fromEntries(events.flatMap((event) => (event.type === 'argument' ? [[event.name, event.declared]] : [])));

/** Why the recording cannot show that nothing was changed, if it cannot. */
function doubtIn(events: RecordedEvent[]): string | undefined {
  for (const event of events) {
    if (event.type === 'write') return `it sent ${event.request}`;
    if (event.type === 'gap') return 'it has a gap, in which something may have been sent';
    if (event.type === 'step' && event.tool === 'upload') return 'it gave the page a file';
  }
  return undefined;
}

/** The request as an operation's, or why it cannot stand for the steps. Only cookies go with it by themselves. */
function requestFor({ method, url, headers: sent }: TracedRequest, args: string[]) {
  const { cookie: _cookie, ...headers } = sent;
  const hidden = Object.keys(headers).find((name) => headers[name] === REDACTED);
  if (hidden) return `it needs the header ${hidden}, which is not kept`;
  const [unused] = args.filter((name) => !namesIn(url).includes(name));
  if (unused) return `it does not use the argument ${unused}`;
  if (namesIn(url).some((name) => !args.includes(name))) return 'its address has a token or an id, which is not kept';
  return { url, ...(method !== 'GET' && { method }), ...(Object.keys(headers).length > 0 && { headers }) };
}

/** Makes an operation of recorded events. `traced` is the request that a read should try before its steps. */
export function draftOf(events: RecordedEvent[], read = false, traced?: TracedRequest): Draft {
  const steps = stepsIn(events);
  if (steps.length === 0)
    throw new SurfError('nothing_recorded', 'No step was recorded.', { details: { warnings: warningsIn(events) } });
  const doubt = doubtIn(events);
  if (read && doubt) throw new SurfError('not_a_read', `The recording is no read: ${doubt}.`);
  const acts = steps.some(({ effect }) => effect === 'acts');
  const effect = doubt || (acts && !read) ? 'write' : 'read';

  const names = namesIn(steps.map(({ args, frames }) => [args, frames]));
  const declared = argumentsIn(events);
  const request = effect === 'read' && traced ? requestFor(traced, names) : undefined;
  const ending =
    steps.at(-1)!.effect === 'reads' ? [] : [LAST_WAIT, ...(effect === 'read' ? [{ tool: 'page.text' }] : [])];
  const warnings = [
    ...warningsIn(events),
    ...(doubt ? [`It is a write, since ${doubt}.`] : []),
    ...(!doubt && effect === 'write' ? ['It is a write, since it clicks or types. If it only reads, add --read.'] : []),
    ...(typeof request === 'string' ? [`${traced!.id} cannot stand for the steps: ${request}.`] : []),
  ];
  const start = steps.find(({ tool }) => tool === 'go')?.args.url as string | undefined;
  const operation = {
    effect,
    ...(names.length > 0 && { args: Object.fromEntries(names.map((name) => [name, declared[name]])) }),
    ...(typeof request === 'object' && { request }),
    findTargets: true,
    steps: [...written(steps), ...ending],
  };
  return { origin: /^https?:\/\/[\w.:-]+(?=\/)/.exec(start ?? '')?.[0] ?? null, operation, warnings };
}

/** A recording's operation. Unless a request is named, it has one only if that clearly gave what the page showed. */
export function draftOfRecording(recording: Recorded, { read, request_id }: DraftChoices): Draft {
  const { id, events, requests } = recording;
  const winner = clearWinner(rankRequests(requests, events));
  const likely = winner?.isRelevant && isJson(winner) ? winner : undefined;
  const draft = draftOf(events, read, request_id ? readRequestNamed(request_id, requests, id) : likely);
  if (request_id && !draft.operation.request)
    throw new SurfError('not_a_read', `The operation cannot use ${request_id}. ${draft.warnings.at(-1)}`, {
      hint: 'Leave out --request-id, to save only its steps.',
    });
  return { ...draft, operation: { record: id, ...draft.operation } };
}
