import { useLayoutEffect, useState, type ReactNode } from 'react';
import type { ThreadView, TurnView } from '../../contract/threads/views.ts';
import { ActionButtons } from '../actions/action.tsx';
import { may } from '../engine/api.ts';
import { plural } from '../format.ts';
import { useDrafts } from '../round/use-drafts.ts';
import { links } from '../route.ts';
import { DetailHead } from '../ui/detail-head.tsx';
import { OutsideLink } from '../ui/outside-link.tsx';
import { Queried } from '../ui/placeholders.tsx';
import { SiteTitles } from '../ui/site-titles.tsx';
import { Ago } from '../ui/time.tsx';
import { threadActions } from './actions.ts';
import { Outline } from './outline.tsx';
import { ReplyBox } from './reply.tsx';
import { anchorOf, Turn } from './turn.tsx';
import { hasRound, jobOf, useThread } from './use-thread.ts';

function Head({ thread }: { thread: ThreadView }): ReactNode {
  const { title, state, label, providers, turn_count, conversation_url, updated_at } = thread;
  return (
    <DetailHead
      {...{ title, state, label }}
      linkTo={links.threads}
      buttons={<ActionButtons actions={threadActions(thread)} />}
    >
      <span>{plural(turn_count, 'turn')}</span>
      <span>
        <SiteTitles names={providers} />
      </span>
      <Ago time={updated_at} />
      {conversation_url && <OutsideLink href={conversation_url}>Open on the site</OutsideLink>}
    </DetailHead>
  );
}

const isAnswering = ({ answers }: TurnView): boolean => answers.some(({ state }) => state === 'awaiting');

function Thread({ thread, at }: { thread: ThreadView; at: string | undefined }): ReactNode {
  const { turns, turn_count } = thread;
  const first = turn_count - turns.length + 1;
  const growing = turns.findLast(isAnswering);
  const drafts = useDrafts(growing && jobOf(growing));

  /** The round to scroll to. It is an object so that choosing the same again scrolls again. */
  const [wanted, setWanted] = useState({ id: at ?? turns.at(-1)?.id, takesFocus: false });
  const target = turns.find((turn) => hasRound(turn, wanted.id));
  const anchor = target && anchorOf(target);
  // The earlier turns arrive after the latest, and push them down.
  useLayoutEffect(() => {
    const element = anchor && document.getElementById(anchor);
    if (!element) return;
    element.scrollIntoView();
    if (wanted.takesFocus) element.focus({ preventScroll: true });
  }, [wanted, anchor, first]);

  return (
    <>
      <Head thread={thread} />
      <div className="thread">
        <div className="turns">
          {turns.map((turn, position) => (
            <Turn
              key={turn.id}
              turn={turn}
              number={first + position}
              isEager={turn === target}
              drafts={turn.answers.some(({ id }) => id in drafts) ? drafts : undefined}
            />
          ))}
          {may('rounds') && <ReplyBox thread={thread} onQueued={(id) => setWanted({ id, takesFocus: false })} />}
        </div>
        <Outline turns={turns} first={first} onChoose={({ id }) => setWanted({ id, takesFocus: true })} />
      </div>
    </>
  );
}

/** A whole conversation. It opens at the turn of the round `at`, or else at the latest. */
export function ThreadPage({ id, at }: { id: string; at: string | undefined }): ReactNode {
  return <Queried query={useThread(id)}>{(thread) => <Thread thread={thread} at={at} />}</Queried>;
}
