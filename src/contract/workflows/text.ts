import { fields, indented, oneLine, paragraphs, table, waitingText } from '../text.ts';
import { timeText } from '../times.ts';
import type { RunChange, RunView, ScheduleView, StepView } from './views.ts';

export function stepLine({ number, title, status, started_at, at, attempt, error, round_id }: StepView): string {
  const tookMs = Date.parse(at) - Date.parse(started_at);
  const took = status === 'done' && (tookMs < 1000 ? `${tookMs} ms` : `${(tookMs / 1000).toFixed(1)} s`);
  const notes = [
    status,
    took,
    attempt > 1 && `attempt ${attempt}`,
    round_id,
    error && `[${error.code}] ${error.message}`,
  ];
  return oneLine(`${number}. ${title}: ${notes.filter(Boolean).join(', ')}`);
}

export const changeText = ({ at, id, state, event, steps }: RunChange): string =>
  (steps.length > 0 ? steps.map(stepLine) : [event])
    .map((line) => `${timeText(at)}  ${id}  ${state}  ${line}`)
    .join('\n');

/** A run's state for a person, to whom a run whose round needs them needs them too. */
export const shownStateOf = ({ state, error }: Pick<RunView, 'state' | 'error'>): RunView['state'] =>
  state === 'waiting' && error ? 'needs_human' : state;

export function runText({ error, waiting, current, decisions, ...view }: RunView): string {
  const others = decisions.filter(({ details }) => details.step !== error?.details.step);
  const overview = fields({
    id: view.id,
    workflow: view.name,
    state: view.state,
    label: view.label,
    'asked by': view.asked_by !== 'cli' && view.asked_by,
    steps: `${view.steps_done} done${view.steps_failed > 0 ? `, ${view.steps_failed} failed` : ''}`,
    ...Object.fromEntries(current.map(({ number, title, status }) => [`step ${number}`, `${title}: ${status}`])),
    created: timeText(view.created_at),
    ended: view.ended_at && timeText(view.ended_at),
    waiting: waiting && waitingText(waiting),
    error: error && `[${error.code}] ${error.message}`,
    next: error?.hint,
  });
  return paragraphs(overview, ...others.map(({ code, message, hint }) => `[${code}] ${message}\n${hint}`));
}

/** When a schedule next fires, on the clock of its own zone. */
export function nextTimeText({ paused, next_at, timezone: timeZone }: ScheduleView): string {
  if (next_at === null) return paused ? 'paused' : 'never again';
  const day = new Date(next_at).toLocaleDateString('en-GB', {
    timeZone,
    weekday: 'short',
    day: 'numeric',
    month: 'short',
    year: 'numeric',
  });
  const time = new Date(next_at).toLocaleTimeString('en-GB', { timeZone });
  return `${day.replace(',', '')}, ${time.replace(/:00$/, '')}`;
}

export const scheduleTable = (rows: (ScheduleView & { last_run?: RunView | null })[]): string =>
  table([
    ['SCHEDULE', 'WORKFLOW', 'CRON', 'ZONE', 'NEXT', 'LAST RUN'],
    ...rows.map((one) => [
      one.name,
      one.workflow,
      one.cron,
      one.timezone,
      nextTimeText(one),
      one.last_run ? `${one.last_run.id} ${shownStateOf(one.last_run)}` : '-',
    ]),
  ]);

export const stepsText = (steps: string[]): string => `Steps:\n${indented(steps.join('\n'))}`;

export function startText(output: RunView | ScheduleView | { steps: string[] }): string {
  if ('id' in output) return output.id;
  return 'cron' in output ? scheduleTable([output]) : `${stepsText(output.steps)}\n\nIt is valid. Nothing was run.`;
}
