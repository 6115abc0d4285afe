import type { ReactNode } from 'react';
import type { AccountView } from '../../contract/views/engine.ts';
import { pauseOrResume, signIn } from '../actions/account-actions.tsx';
import { ActionButtons } from '../actions/action.tsx';
import { remediesFor } from '../actions/remedies.tsx';
import type { Overview } from '../engine/overview.ts';
import { standingOf } from '../engine/standing.ts';
import { count } from '../format.ts';
import { links } from '../route.ts';
import { Badge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { WaitReason } from '../ui/status-notice.tsx';

function Account({ account, overview }: { account: AccountView; overview: Overview }): ReactNode {
  const { running, slots, queued, budgets, hold } = account;
  const { tone, label } = standingOf(overview, account);
  const remedies = hold && hold.code !== 'paused' ? remediesFor(hold.code, account, overview) : [];
  const mayOffer = remedies.length === 0 && !!overview.profiles.find(({ name }) => name === account.profile)?.local;
  return (
    <li className="account" aria-label={account.account}>
      <div className="line">
        <strong className="clipped grow">{account.account}</strong>
        <Badge tone={tone}>{label}</Badge>
      </div>
      <div className="slots busy" aria-hidden="true">
        {Array.from({ length: slots }, (_, slot) => (
          <span key={slot} className={slot < running ? 'taken' : undefined} />
        ))}
      </div>
      {hold && hold.code !== 'paused' && (
        <div className="hold warn toned small">
          <WaitReason waiting={hold} />
        </div>
      )}
      {budgets.map(({ period, used, limit }) => (
        <label key={period} className="budget spread muted small">
          {count(used)} of {count(limit)} per {period}
          <progress value={used} max={limit} className={used < limit ? 'busy' : 'warn'} />
        </label>
      ))}
      <div className="line">
        <p className="facts grow">
          <span>
            {running} of {slots} slots
          </span>
          {queued > 0 ? (
            <a href={links.rounds({ waiting_for: account.account })}>{count(queued)} waiting</a>
          ) : (
            <span>none waiting</span>
          )}
        </p>
        <ActionButtons actions={[...(mayOffer ? [signIn(account)] : remedies), pauseOrResume(account)]} />
      </div>
    </li>
  );
}

export function Accounts({ overview }: { overview: Overview }): ReactNode {
  if (overview.accounts.length === 0) return null;
  return (
    <Card title="Accounts">
      <ul className="rows">
        {overview.accounts.map((account) => (
          <Account key={account.account} account={account} overview={overview} />
        ))}
      </ul>
    </Card>
  );
}
