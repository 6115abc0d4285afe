import type { ReactNode } from 'react';
import type { OutputOf } from '../../contract/index.ts';
import { nextTimeText, shownStateOf } from '../../contract/workflows/text.ts';
import { ActionButtons, commandAction, type Action } from '../actions/action.tsx';
import { commandLine } from '../actions/command-line.ts';
import { askingFirst } from '../actions/confirm.tsx';
import { call } from '../engine/api.ts';
import { useNow } from '../engine/clock.ts';
import { useQuery } from '../engine/use-query.ts';
import { roughSpan } from '../format.ts';
import { links } from '../route.ts';
import { Badge, StateBadge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { Ago } from '../ui/time.tsx';
import { maySteer } from './decisions.tsx';

type Schedule = OutputOf<'workflow.schedules'>['schedules'][number];

function actionsOf({ name, paused, last_run: last }: Schedule): Action[] {
  const toggle = paused ? 'workflow.unpause' : 'workflow.pause';
  const runNow = commandAction({
    label: 'Run now',
    line: commandLine('workflow.trigger', [name]),
    send: () => call('workflow.trigger', { name }),
    done: ({ attached }) =>
      attached ? `The last run of ${name} has not ended, so none was started.` : `Started ${name}.`,
  });
  const pause = commandAction({
    label: paused ? 'Unpause' : 'Pause',
    line: commandLine(toggle, [name]),
    send: () => call(toggle, { name }),
    done: () => `${name} is ${paused ? 'unpaused' : 'paused'}.`,
  });
  const remove = commandAction({
    label: 'Remove',
    line: commandLine('workflow.unschedule', [name]),
    send: () => call('workflow.unschedule', { name }),
    done: () => `Removed ${name}.`,
  });
  const consequence = 'Its stored workflow and arguments go with it. The runs that it has started stay.';
  const isBusy = !!last?.schedule && !last.ended_at;
  return [
    ...(isBusy ? [] : [runNow]),
    pause,
    askingFirst(remove, { title: 'Remove this schedule?', subject: name, consequence, yes: 'Remove it' }),
  ];
}

function NextTime({ schedule }: { schedule: Schedule }): ReactNode {
  const now = useNow();
  const { paused, next_at: next, timezone } = schedule;
  if (!next) return <Badge tone={paused ? 'warn' : 'idle'}>{nextTimeText(schedule)}</Badge>;
  return (
    <>
      <time dateTime={next}>Next in {roughSpan(Date.parse(next) - now)}</time>
      <p className="facts">
        {nextTimeText(schedule)} {timezone}
      </p>
    </>
  );
}

function Row({ schedule }: { schedule: Schedule }): ReactNode {
  const { name, workflow, cron, last_run: last } = schedule;
  return (
    <li aria-label={name}>
      <div>
        <a className="round-link clipped medium" href={links.runs({ label: name })} title={`The runs of ${name}`}>
          {name}
        </a>
        <p className="facts">
          <span className="clipped">runs {workflow}</span> <code title={`In ${schedule.timezone}`}>{cron}</code>
        </p>
      </div>
      <div>
        <NextTime schedule={schedule} />
      </div>
      {last ? (
        <a className="line last-run" href={links.run(last.id)}>
          Last run <Ago time={last.created_at} /> <StateBadge state={shownStateOf(last)} />
        </a>
      ) : (
        <span className="last-run">It has not run yet.</span>
      )}
      <ActionButtons actions={maySteer(schedule) ? actionsOf(schedule) : []} />
    </li>
  );
}

/** This machine's schedules or, with a label, the one that gives its runs that label. */
export function Schedules({ label }: { label: string | undefined }): ReactNode {
  const all = useQuery('workflow.schedules', {}).data?.schedules ?? [];
  const shown = all
    .filter(({ name }) => name === (label ?? name))
    .toSorted((one, other) => one.name.localeCompare(other.name));
  if (shown.length === 0) return null;
  return (
    <Card title="Schedules">
      <ul className="rows schedules">
        {shown.map((schedule) => (
          <Row key={schedule.name} schedule={schedule} />
        ))}
      </ul>
    </Card>
  );
}
