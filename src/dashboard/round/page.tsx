import type { ReactNode } from 'react';
import type { OutputOf } from '../../contract/index.ts';
import { commandLine } from '../actions/command-line.ts';
import { remediesForRound } from '../actions/remedies.tsx';
import { roundActions } from '../actions/round-actions.tsx';
import { useOverview } from '../engine/overview.ts';
import { useQuery } from '../engine/use-query.ts';
import { links } from '../route.ts';
import { Card } from '../ui/card.tsx';
import { CommandLine, CopyButton } from '../ui/copy.tsx';
import { Queried } from '../ui/placeholders.tsx';
import { Answer } from './answer.tsx';
import { Evidence } from './evidence.tsx';
import { Heading } from './heading.tsx';
import { Receipt } from './receipt.tsx';
import { Statechart } from './statechart.tsx';
import { useTimeline } from './use-timeline.ts';
import { Thread } from './thread.tsx';
import { Timeline } from './timeline.tsx';

function Round({ shown }: { shown: OutputOf<'show'> }): ReactNode {
  const { round, prompt } = shown;
  const overview = useOverview();
  const actions = roundActions(round, overview);
  const entries = useTimeline(round.id, shown.timeline);
  const lines = new Set([commandLine('result', [round.id], { wait: true }), ...actions.map(({ line }) => line)]);
  return (
    <>
      <Heading
        round={{ ...round, state: entries.at(-1)?.state ?? round.state }}
        actions={actions}
        remedies={remediesForRound(round, overview)}
      >
        <span>
          {round.profile}/{round.provider}
        </span>
        {round.panel_id && <a href={links.round(round.panel_id)}>In a panel</a>}
      </Heading>
      <Statechart entries={entries} />
      <div className="columns even">
        <div className="stack">
          <Card title="Prompt" aside={<CopyButton text={prompt} what="the prompt" />}>
            <p className="verbatim" tabIndex={0}>
              {prompt}
            </p>
          </Card>
          <Answer round={round} />
          {round.error && <Evidence key={shown.timeline.length} id={round.id} />}
        </div>
        <div className="stack">
          <Timeline entries={entries} />
          <Thread round={round} followUps={shown.follow_ups} />
          <Receipt shown={shown} />
          <Card title="From a terminal" className="commands">
            {[...lines].map((line) => (
              <CommandLine key={line} line={line} />
            ))}
          </Card>
        </div>
      </div>
    </>
  );
}

export function RoundPage({ id }: { id: string }): ReactNode {
  const query = useQuery(
    'show',
    { id },
    (changed, shown) => changed === id || !!shown?.follow_ups.some((followUp) => followUp.id === changed),
  );
  return <Queried query={query}>{(shown) => <Round shown={shown} />}</Queried>;
}
