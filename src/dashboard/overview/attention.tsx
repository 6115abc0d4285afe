import type { ReactNode } from 'react';
import type { RoundView } from '../../contract/rounds/views.ts';
import { pauseOrResume } from '../actions/account-actions.ts';
import { ActionButtons, type Action } from '../actions/action.tsx';
import { roundActions } from '../actions/round-actions.tsx';
import type { Overview } from '../engine/overview.ts';
import { count, plural } from '../format.ts';
import { links } from '../route.ts';
import { Card } from '../ui/card.tsx';
import { Icon } from '../ui/icon.tsx';
import { RoundLink } from '../ui/round-link.tsx';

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
  const behind = overview.accounts.find(({ hold }) => hold?.round_id === round.id)?.queued ?? 0;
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
        {behind > 0 && <span>{count(behind)} queued behind it</span>}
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
    .map(({ id, name, label, state, error }) => ({
      key: id,
      why: error?.message ?? 'The run is parked.',
      code: error?.code ?? state,
      about: <a href={links.run(id)}>Run: {label ?? name}</a>,
      actions: [],
    }));
}

/** Accounts whose queues will not move by themselves. */
function stalledAccounts({ accounts, profiles }: Overview): AttentionItem[] {
  return accounts.flatMap((account): AttentionItem[] => {
    if (account.queued === 0) return [];
    const { account: key, provider, profile, queued } = account;
    const about = <a href={links.rounds({ state: 'queued', provider, profile })}>{plural(queued, 'round')} waiting</a>;
    if (account.paused)
      return [{ key, about, why: `${key} is paused.`, code: 'paused', actions: [pauseOrResume(account)] }];
    const trouble = profiles.find(({ name }) => name === profile)?.trouble;
    return trouble ? [{ key, about, why: trouble.message, code: trouble.code, actions: [] }] : [];
  });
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
    ...stalledAccounts(overview),
  ];
  const total = overview.counts.needs_human ?? 0;
  if (matters.length === 0) {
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
              <strong>{why}</strong>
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
