import { useEffect, useState, type ReactNode } from 'react';
import type { Failure } from '../../base/errors.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { checkSignIn } from '../actions/account-actions.tsx';
import { ActionButtons } from '../actions/action.tsx';
import { showTab } from '../actions/round-actions.tsx';
import { siteNamed, useOverview } from '../engine/overview.ts';
import { follow } from '../engine/stream.ts';
import { go, links } from '../route.ts';
import { Badge } from '../ui/badge.tsx';
import { Empty, Loading, QueryFailure } from '../ui/placeholders.tsx';
import { RoundLink } from '../ui/round-link.tsx';
import { Screen, type Frame } from './screen.tsx';

interface Viewing {
  frame?: Frame;
  failure?: Failure;
  hasEnded?: boolean;
}

function useViewing(tabId: number): Viewing {
  const [viewing, setViewing] = useState<Viewing>({});
  useEffect(
    () =>
      follow(
        'tab.view',
        { tab_id: tabId },
        {
          update: (frame) => setViewing({ frame }),
          // A broken stream keeps the picture, or the rest of a password would be taken for this page's shortcuts.
          broke: (failure) => failure && setViewing({ failure }),
          ended: () => setViewing({ hasEnded: true }),
        },
      ),
    [tabId],
  );
  return viewing;
}

/** The tab's round. It is remembered, so that the page can link to it after it has released the tab. */
function useRoundIn(tabId: number): RoundView | undefined {
  const holder = useOverview()?.tabs.find(({ tab_id }) => tab_id === tabId)?.round;
  const [last, setLast] = useState<RoundView>();
  if (holder && holder !== last) setLast(holder);
  return last;
}

export function TabPage({ tabId }: { tabId: number }): ReactNode {
  const { frame, failure, hasEnded } = useViewing(tabId);
  const round = useRoundIn(tabId);
  const overview = useOverview();
  const { sign_in_to: provider, profile } = overview?.tabs.find(({ tab_id }) => tab_id === tabId) ?? {};
  const finish = provider && {
    ...checkSignIn({ provider, profile }, () => go(links.overview)),
    label: 'I have signed in',
  };
  return (
    <>
      <header className="page-head">
        <div className="grow">
          <h1>{provider ? `Sign in to ${siteNamed(overview, provider).title}` : `Tab ${tabId}`}</h1>
          <p className="facts">
            {round && <RoundLink round={round} />}
            {frame && <span>{round?.error?.message ?? 'Sign in here as you would in the browser itself.'}</span>}
          </p>
        </div>
        {frame && <ActionButtons actions={[...(finish ? [finish] : []), showTab(String(tabId))]} urgent={!!finish} />}
      </header>
      {failure && <QueryFailure failure={failure} />}
      {hasEnded && (
        <div className="card">
          <Empty title={round ? 'The tab is back with the engine.' : 'The tab is no longer open for signing in.'}>
            <a className="button primary" href={round ? links.round(round.id) : links.overview}>
              {round ? 'Go to the round' : 'Go to the overview'}
            </a>
          </Empty>
        </div>
      )}
      {!frame && !failure && !hasEnded && <Loading />}
      {frame && (
        <section className="card browser" aria-label="Live tab">
          <header className="spread wrapping">
            <Badge tone="busy">live</Badge>
            <code className="address clipped grow">{frame.url}</code>
            <span className="muted small while-away">Click the page to type in it</span>
            <span className="muted small while-in">
              Your keys go to the tab. <kbd>Shift</kbd> <kbd>Esc</kbd> leaves
            </span>
          </header>
          <Screen tabId={tabId} frame={frame} />
        </section>
      )}
    </>
  );
}
