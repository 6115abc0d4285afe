import type { CommandName, OutputOf } from '../../contract/index.ts';
import type { ArgumentView, Described, PlaybookView } from '../../contract/workflows/library.ts';
import type { RunChange, RunView, ScheduleView, StepView } from '../../contract/workflows/views.ts';
import { fields, waitingText } from '../render.ts';
import { oneLine, table } from '../terminal.ts';

const indented = (text: string): string => text.replaceAll(/^/gm, '  ');
const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n\n');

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
  (steps.length > 0 ? steps.map(stepLine) : [event]).map((line) => `${at}  ${id}  ${state}  ${line}`).join('\n');

function run({ error, waiting, current, decisions, ...view }: RunView): string {
  const others = decisions.filter(({ details }) => details.step !== error?.details.step);
  const overview = fields({
    id: view.id,
    workflow: view.name,
    state: view.state,
    label: view.label,
    steps: `${view.steps_done} done${view.steps_failed > 0 ? `, ${view.steps_failed} failed` : ''}`,
    ...Object.fromEntries(current.map(({ number, title, status }) => [`step ${number}`, `${title}: ${status}`])),
    created: view.created_at,
    ended: view.ended_at,
    waiting: waiting && waitingText(waiting),
    error: error && `[${error.code}] ${error.message}`,
    next: error?.hint,
  });
  return paragraphs(overview, ...others.map(({ code, message, hint }) => `[${code}] ${message}\n${hint}`));
}

function argumentsText(args: ArgumentView[]): string {
  const rows = args.map(({ name, type, required, secret, default: initial, description }) => {
    const notes = [
      required && 'required',
      secret && 'secret',
      initial !== undefined && `default: ${JSON.stringify(initial)}`,
    ].filter(Boolean);
    return [`--${name} <${type}>`, `${description}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`.trim()];
  });
  return args.length > 0 ? `Arguments:\n${indented(table(rows))}` : '';
}

const stepsText = (steps: string[]): string => `Steps:\n${indented(steps.join('\n'))}`;

const info = ({ name, scope, path, description, args, steps }: Described): string =>
  paragraphs(`${name} (${scope}: ${path})`, description, argumentsText(args), stepsText(steps));

const shelf = (rows: { name: string; scope: string; description: string; flaw?: string }[]): string =>
  table([
    ['NAME', 'FROM', 'DESCRIPTION'],
    ...rows.map(({ name, scope, description, flaw }) => [name, scope, flaw ?? description]),
  ]);

const operations = (ops: PlaybookView['ops']): string =>
  table([
    ['OP', 'EFFECT', 'BY', 'ARGUMENTS', 'DESCRIPTION'],
    ...ops.map(({ name, effect, strategies, args, description }) => [
      name,
      effect,
      strategies.join(', then '),
      args.map((one) => (one.required ? `--${one.name}` : `[--${one.name}]`)).join(' '),
      description,
    ]),
  ]);

const schedules = (rows: ScheduleView[]): string =>
  table([
    ['SCHEDULE', 'WORKFLOW', 'CRON', 'ZONE', 'NEXT'],
    ...rows.map((one) => [one.name, one.workflow, one.cron, one.timezone, one.next_at ?? '']),
  ]);

const trustText = ({ path, trusted }: OutputOf<'workflow.trust'>): string =>
  trusted ? `Trusted ${path}, until it or a file that it calls changes.` : `${path} is not trusted.`;

export const texts: { [Name in CommandName]?: (output: OutputOf<Name>) => string } = {
  do: (output) =>
    'id' in output
      ? output.id
      : 'cron' in output
        ? schedules([output])
        : `${stepsText(output.steps)}\n\nIt is valid. Nothing was run.`,
  runs: ({ runs, next }) =>
    paragraphs(
      runs.length === 0
        ? 'No runs.'
        : table([
            ['ID', 'STATE', 'STEPS', 'CREATED', 'WORKFLOW', 'LABEL'],
            ...runs.map((one) => [
              one.id,
              one.state,
              String(one.steps_done),
              one.created_at,
              one.name,
              one.label ?? '',
            ]),
          ]),
      !!next && `There are more: add --before ${next}`,
    ),
  'workflow.status': run,
  'workflow.cancel': run,
  'workflow.show': (output) => paragraphs(run(output), output.steps?.map(stepLine).join('\n'), output.response),
  'workflow.schedules': (output) => (output.schedules.length > 0 ? schedules(output.schedules) : 'No schedules.'),
  'workflow.unschedule': ({ name }) => `Removed the schedule ${name}.`,
  'workflow.list': ({ workflows }) => shelf(workflows),
  'workflow.info': info,
  'workflow.validate': ({ path, steps }) => `${path} is valid.\n\n${stepsText(steps)}`,
  'workflow.schema': (schema) => JSON.stringify(schema, null, 2),
  'workflow.trust': trustText,
  'playbook.trust': trustText,
  'playbook.list': ({ playbooks }) => shelf(playbooks),
  'playbook.show': ({ name, scope, path, description, version, origin, sha256, ops }) =>
    paragraphs(
      fields({ playbook: name, description, version, origin, from: `${scope}: ${path}`, sha256 }),
      ...ops.map(
        (op) =>
          `${op.name} (${op.effect})\n${indented([op.description, argumentsText(op.args), stepsText(op.steps)].filter(Boolean).join('\n'))}`,
      ),
    ),
  'playbook.ops': ({ ops }) => operations(ops),
  'playbook.export': ({ path }) => path,
  'playbook.import': ({ name, path, ops }) => `Imported ${name} as ${path}.\n\n${operations(ops)}`,
};
