import type { ReactNode } from 'react';
import { letterOf } from '../../../machines/round/panel.ts';
import { firstRoundIdOf } from '../../contract/ids.ts';
import type { PanelView } from '../../contract/panels/views.ts';
import { commandAction, type Action } from '../actions/action.tsx';
import { commandLine } from '../actions/command-line.ts';
import { askingFirst } from '../actions/confirm.tsx';
import { doneTo } from '../actions/decisions.ts';
import { call } from '../engine/api.ts';
import { siteNamed, useOverview } from '../engine/overview.ts';
import { useQuery } from '../engine/use-query.ts';
import { Heading } from '../round/heading.tsx';
import { useDrafts } from '../round/use-drafts.ts';
import { links } from '../route.ts';
import { Card } from '../ui/card.tsx';
import { CommandLine } from '../ui/copy.tsx';
import { Empty, Queried } from '../ui/placeholders.tsx';
import { MemberCard } from './member-card.tsx';

const cancel = ({ id, title, ended_at }: PanelView): Action =>
  askingFirst(
    commandAction({
      label: ended_at ? 'Cancel the rest' : 'Cancel',
      line: commandLine('cancel', [id]),
      send: () => call('panel.cancel', { id }),
      done: (panel) => `${doneTo('cancel', [panel, ...panel.members])} the panel's rounds.`,
    }),
    {
      title: 'Cancel this panel’s rounds?',
      subject: title,
      consequence: 'Answers that are being written are stopped where they stand. Those that are whole are kept.',
      yes: 'Cancel the rounds',
    },
  );

function Judge({ panel: { judge, members, ended_at }, drafts }: { panel: PanelView; drafts: Record<string, string> }) {
  const overview = useOverview();
  if (!judge) return null;
  const letters = members.flatMap(({ provider }, seat) => (judge.compared.includes(provider) ? letterOf(seat) : []));
  const note = letters.length > 0 ? `Given ${letters.join(', ')}` : undefined;
  if (judge.round) return <MemberCard part="Judge" note={note} round={judge.round} draft={drafts[judge.round.id]} />;
  return (
    <Card title={`Judge: ${siteNamed(overview, judge.provider).title}`}>
      <Empty title={ended_at ? 'It was not asked.' : 'It is asked once the answers are in.'} />
    </Card>
  );
}

function Panel({ panel }: { panel: PanelView }): ReactNode {
  const { id, members, judge, answered, quorum, ended_at } = panel;
  const drafts = useDrafts(ended_at ? undefined : id);
  const mayCancel = !ended_at || members.some((member) => !member.ended_at);
  return (
    <>
      {/* Each site's own trouble is in its column. */}
      <Heading
        round={{ ...panel, waiting: null, error: undefined, warnings: [] }}
        actions={mayCancel ? [cancel(panel)] : []}
      >
        <a href={links.rounds({ panel: id })}>
          {answered} of {members.length} answered, {quorum} needed
        </a>
      </Heading>
      <div className="seats">
        {members.map((member, seat) => (
          <MemberCard
            key={member.id}
            part={judge ? letterOf(seat) : undefined}
            round={member}
            draft={drafts[member.id]}
          />
        ))}
      </div>
      <Judge panel={panel} drafts={drafts} />
      <footer className="pager spread wrapping">
        <CommandLine line={commandLine('result', [id], { wait: true })} />
        <a href={links.thread(id, id)}>Read the whole thread</a>
      </footer>
    </>
  );
}

export function PanelPage({ id }: { id: string }): ReactNode {
  const query = useQuery('panel.status', { id }, (changed) => changed.startsWith(firstRoundIdOf(id)));
  return <Queried query={query}>{(panel) => <Panel panel={panel} />}</Queried>;
}
