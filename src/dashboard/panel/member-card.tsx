import type { ReactNode } from 'react';
import type { RoundView } from '../../contract/rounds/views.ts';
import { ActionButton } from '../actions/action.tsx';
import { remediesForRound } from '../actions/remedies.tsx';
import { roundActions } from '../actions/round-actions.tsx';
import { siteNamed, useOverview } from '../engine/overview.ts';
import { Extras } from '../round/extras.tsx';
import { links } from '../route.ts';
import { Badge, StateBadge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { CopyButton } from '../ui/copy.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Empty } from '../ui/placeholders.tsx';
import { Elapsed } from '../ui/time.tsx';
import { StatusNotice } from '../ui/status-notice.tsx';

interface MemberCardProps {
  /** Its part in a panel, such as "A" or "Judge". */
  part?: string;
  round: RoundView;
  draft?: string;
  note?: string;
}

/** One site's part in a panel: its answer, or why there is none. */
export function MemberCard({ part, round, draft, note }: MemberCardProps): ReactNode {
  const { id, state, response, partial_response: partial, model, ended_at } = round;
  const growing = ended_at ? undefined : draft;
  const text = response ?? partial ?? growing;
  const overview = useOverview();
  const { title } = siteNamed(overview, round.provider);
  const [remedy] = round.error ? roundActions(round, overview) : remediesForRound(round, overview);
  const aside = (
    <>
      <Elapsed from={round.created_at} to={ended_at} />
      <StateBadge state={state} />
      {text && !growing && <CopyButton text={text} what="the answer" />}
    </>
  );
  return (
    <Card title={part ? `${part}: ${title}` : title} className={growing ? 'seat growing' : 'seat'} aside={aside}>
      <StatusNotice of={round} />
      {partial && (
        <p className="partial">
          <Badge tone="warn">partial, not proven</Badge>
        </p>
      )}
      {text && <Markdown text={text} />}
      {!text && round.artifacts.length === 0 && <Empty title={ended_at ? 'There is no answer.' : 'No answer yet.'} />}
      <Extras round={round} />
      {round.warnings.map((warning) => (
        <p key={warning} className="muted small">
          {warning}
        </p>
      ))}
      <footer className="line small">
        <a href={links.round(id)}>Open the round</a>
        <span className="muted clipped grow">{[note, model.observed].filter(Boolean).join(' · ')}</span>
        {remedy && <ActionButton action={remedy} />}
      </footer>
    </Card>
  );
}
