import type { ReactNode } from 'react';
import type { AccountView, ProfileView } from '../../contract/views/engine.ts';
import { pauseOrResume, signIn } from '../actions/account-actions.ts';
import { ActionButtons } from '../actions/action.tsx';
import type { Overview } from '../engine/overview.ts';
import { count, words } from '../format.ts';
import { Badge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { Empty } from '../ui/placeholders.tsx';
import { ResumesAt } from '../ui/time.tsx';

interface AccountProps {
  account: AccountView;
  profile: ProfileView | undefined;
}

function AccountStatus({ account: { hold, paused }, profile }: AccountProps): ReactNode {
  const trouble = hold ?? profile?.trouble;
  if (paused) return <Badge tone="idle">paused</Badge>;
  return trouble ? <Badge tone="warn">{words(trouble.code)}</Badge> : <Badge tone="good">ready</Badge>;
}

function Account({ account, profile }: AccountProps): ReactNode {
  const { running, slots, queued, budgets, hold } = account;
  return (
    <li className="account" aria-label={account.account}>
      <div className="line">
        <strong className="clipped grow">{account.account}</strong>
        <AccountStatus account={account} profile={profile} />
      </div>
      <div className="slots busy" aria-hidden="true">
        {Array.from({ length: slots }, (_, slot) => (
          <span key={slot} className={slot < running ? 'taken' : undefined} />
        ))}
      </div>
      {hold && hold.code !== 'paused' && (
        <p className="hold warn toned small">
          {hold.message}{' '}
          {hold.until && (
            <strong>
              <ResumesAt at={hold.until} />
            </strong>
          )}
        </p>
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
          <span>{count(queued)} queued</span>
        </p>
        <ActionButtons actions={[...(profile?.local ? [signIn(account)] : []), pauseOrResume(account)]} />
      </div>
    </li>
  );
}

export function Accounts({ overview: { accounts, profiles, providers } }: { overview: Overview }): ReactNode {
  return (
    <Card title="Accounts">
      {accounts.length === 0 && (
        <Empty title="No account yet.">
          <p>Sign in once, in the engine’s own browser.</p>
          <ActionButtons
            actions={providers.map((provider) => ({ ...signIn({ provider }), label: `Sign in to ${provider}` }))}
            urgent
          />
        </Empty>
      )}
      <ul className="rows">
        {accounts.map((account) => (
          <Account
            key={account.account}
            account={account}
            profile={profiles.find(({ name }) => name === account.profile)}
          />
        ))}
      </ul>
    </Card>
  );
}
