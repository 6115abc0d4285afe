import { useState, type ReactNode } from 'react';
import { checkSignIn, signIn } from '../actions/account-actions.tsx';
import { ActionButtons } from '../actions/action.tsx';
import { may } from '../engine/api.ts';
import type { Overview, Site } from '../engine/overview.ts';
import { isFirstUse, standingOf } from '../engine/standing.ts';
import { Badge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { Ago } from '../ui/time.tsx';

function SiteTile({ site, profile, overview }: { site: Site; profile?: string; overview: Overview }): ReactNode {
  const account = { provider: site.name, profile };
  const { tone, label, seenAt } = standingOf(overview, account);
  return (
    <li aria-label={site.title}>
      <div className="line">
        <strong className="clipped grow" title={site.url}>
          {site.title}
        </strong>
        <Badge tone={tone}>{label}</Badge>
      </div>
      <div className="line">
        <ActionButtons actions={[signIn(account), checkSignIn(account)]} />
        <span className="muted small figure grow">{seenAt && <Ago time={seenAt} />}</span>
      </div>
    </li>
  );
}

/** Every site, as one of this machine's profiles stands with it. A new home has no profile until its first sign-in. */
export function Sites({ overview }: { overview: Overview }): ReactNode {
  const profiles = overview.profiles.flatMap(({ name, local }) => (local ? name : []));
  const [chosen = '', choose] = useState<string>();
  const profile = profiles.includes(chosen) ? chosen : (overview.default_profile ?? profiles[0]);
  const chooser = (
    <select aria-label="Profile" value={profile} onChange={({ target }) => choose(target.value)}>
      {profiles.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
  return (
    <Card title="Sites" className="sites" aside={profiles.length > 1 ? chooser : profile}>
      {isFirstUse(overview) && may('full') && (
        <p className="intro muted">
          surf asks through your own logins. Sign in to the sites that you use. Where you have already, press Check.
        </p>
      )}
      <ul className="site-grid">
        {overview.sites.map((site) => (
          <SiteTile key={site.name} site={site} profile={profile} overview={overview} />
        ))}
      </ul>
    </Card>
  );
}
