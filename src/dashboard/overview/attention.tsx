import type { ReactNode } from 'react';
import type { RoundView } from '../../contract/rounds/views.ts';
import { ActionButtons, type Action } from '../actions/action.tsx';
import { commandLine } from '../actions/command-line.ts';
import { remediesFor } from '../actions/remedies.tsx';
import { roundActions } from '../actions/round-actions.tsx';
import type { Overview } from '../engine/overview.ts';
import { isFirstUse } from '../engine/standing.ts';
import { stallsIn, type Stall } from '../engine/waits.ts';
import { count, plural } from '../format.ts';
import { go, links } from '../route.ts';
import { reasonOf } from '../runs/reason.ts';
import { Card } from '../ui/card.tsx';
import { Icon } from '../ui/icon.tsx';
import { RoundLink } from '../ui/round-link.tsx';
import { WaitReason } from '../ui/status-notice.tsx';

/** How many parked rounds are shown. More would push what is running off the screen. */
const PARKED_SHOWN = 4;

interface AttentionItem {
  key: string;
  why: string;
  code: string;
  about: ReactNode;
  actions: Action[];
}

function parked(round: RoundView, overview: Overview): AttentionItem {
  const held = overview.accounts.find(({ hold }) => hold?.round_id === round.id);
  return {
    key: round.id,
    why: round.error?.message ?? 'The round is parked.',
    code: round.error?.code ?? round.state,
    about: (
      <>
        <RoundLink round={round} />
        <span>
          {round.profile}/{round.provider}
        </span>
        {!!held?.queued && (
          <a href={links.rounds({ waiting_for: held.account })}>{count(held.queued)} queued behind it</a>
        )}
      </>
    ),
    actions: roundActions(round, overview),
  };
}

/** The runs that need a person. Their decisions are made on the run's own page, which shows the step. */
function parkedRuns({ runs_needing_human: runs }: Overview): AttentionItem[] {
  return runs
    .slice(-PARKED_SHOWN)
    .toReversed()
    .map((run) => ({
      key: run.id,
      why: reasonOf(run) ?? 'The run is parked.',
      code: run.error?.code ?? run.state,
      about: <a href={links.run(run.id)}>Run: {run.label ?? run.name}</a>,
      actions: [
        {
          label: 'Open the run',
          line: commandLine('status', [run.id]),
          needs: 'read',
          run: () => go(links.run(run.id)),
        },
      ],
    }));
}

function stalled({ account, hold }: Stall, overview: Overview): AttentionItem {
  const { account: key, profile, provider, queued, running } = account;
  return {
    key,
    why: hold.code === 'paused' ? `${key} is paused.` : hold.message,
    code: hold.code,
    about: (
      <>
        {queued > 0 && <a href={links.rounds({ waiting_for: key })}>{plural(queued, 'round')} waiting</a>}
        {running > 0 && hold.code !== 'paused' && (
          <a href={links.rounds({ provider, profile })}>{plural(running, 'round')} under way</a>
        )}
        <span>{key}</span>
      </>
    ),
    actions: remediesFor(hold.code, account, overview),
  };
}

export function Attention({ overview }: { overview: Overview }): ReactNode {
  const holdsAccount = ({ id }: RoundView): number =>
    Number(overview.accounts.some(({ hold }) => hold?.round_id === id));
  // Otherwise the oldest comes first, so that a new row does not slide under the pointer.
  const shown = overview.needs_human
    .toReversed()
    .toSorted((one, other) => holdsAccount(other) - holdsAccount(one))
    .slice(0, PARKED_SHOWN);
  const matters = [
    ...shown.map((round) => parked(round, overview)),
    ...parkedRuns(overview),
    ...stallsIn(overview).map((stall) => stalled(stall, overview)),
  ];
  const total = overview.counts.needs_human ?? 0;
  if (matters.length === 0) {
    if (isFirstUse(overview)) return null;
    return (
      <p className="all-clear line">
        <Icon name="check" /> Nothing needs you.
      </p>
    );
  }
  return (
    <Card
      title="Needs you"
      className="attention warn"
      aside={total > shown.length && <a href={links.rounds({ state: 'needs_human' })}>All {count(total)} rounds</a>}
    >
      <ul className="rows">
        {matters.map(({ key, why, code, about, actions }) => (
          <li key={key}>
            <Icon name="alert" />
            <div className="grow">
              <WaitReason waiting={{ code, message: why, until: null }} />
              <p className="facts">
                {about} <code>{code}</code>
              </p>
            </div>
            <ActionButtons actions={actions} urgent />
          </li>
        ))}
      </ul>
    </Card>
  );
}
