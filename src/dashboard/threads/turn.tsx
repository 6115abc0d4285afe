import { memo, useEffect, useRef, useState, type ReactNode } from 'react';
import { isPanelId } from '../../contract/ids.ts';
import type { TurnView } from '../../contract/threads/views.ts';
import { dateAndTime, fileSize } from '../format.ts';
import { MemberCard } from '../panel/member-card.tsx';
import { links } from '../route.ts';
import { CopyButton } from '../ui/copy.tsx';

/** A longer prompt starts folded. */
const [FOLDED_CHARS, FOLDED_LINES] = [600, 8];
/** How far outside the window a turn is drawn. */
const NEAR = '100% 0px';

export const anchorOf = ({ id }: TurnView): string => `turn-${id}`;

function Prompt({ turn: { id, prompt, answers }, number }: { turn: TurnView; number: number }): ReactNode {
  const [isUnfolded, setUnfolded] = useState(false);
  const { created_at, attachments } = answers[0]!;
  const start = prompt.slice(0, FOLDED_CHARS).split('\n', FOLDED_LINES).join('\n');
  return (
    <div className="prompt">
      <header className="line muted small">
        <h2>Turn {number}</h2>
        <time dateTime={created_at}>{dateAndTime(created_at)}</time>
        {isPanelId(id) && <a href={links.round(id)}>Open the panel</a>}
        <CopyButton text={prompt} what="the prompt" />
      </header>
      <p>{(isUnfolded || start === prompt ? prompt : `${start}…`) || <i>It was typed on the site.</i>}</p>
      <div className="buttons">
        {start !== prompt && (
          <button type="button" aria-expanded={isUnfolded} onClick={() => setUnfolded(!isUnfolded)}>
            {isUnfolded ? 'Show less' : 'Show the whole prompt'}
          </button>
        )}
        {attachments.map(({ name, bytes, sha256 }) => (
          <span key={name + sha256} className="tag clipped">
            {name} {fileSize(bytes)}
          </span>
        ))}
      </div>
    </div>
  );
}

function Answers({ turn: { answers }, drafts }: Pick<TurnProps, 'turn' | 'drafts'>): ReactNode {
  const cardOf = (answer: TurnView['answers'][number]): ReactNode => (
    <MemberCard
      key={answer.id}
      part={answer.is_judge ? 'Judge' : undefined}
      round={answer}
      draft={drafts?.[answer.id]}
    />
  );
  return (
    <>
      <div className="seats">{answers.filter(({ is_judge }) => !is_judge).map(cardOf)}</div>
      {answers.filter(({ is_judge }) => is_judge).map(cardOf)}
    </>
  );
}

interface TurnProps {
  turn: TurnView;
  number: number;
  /** Whether it is drawn without waiting to come near the window. */
  isEager: boolean;
  drafts: Record<string, string> | undefined;
}

/** A prompt and its answers. Until it comes near the window they are plain text, which the browser's search still finds. */
export const Turn = memo(function Turn({ turn, number, isEager, drafts }: TurnProps): ReactNode {
  const element = useRef<HTMLElement>(null);
  const [isDrawn, setDrawn] = useState(isEager);
  if (isEager && !isDrawn) setDrawn(true);
  useEffect(() => {
    if (isDrawn) return undefined;
    const observer = new IntersectionObserver((seen) => seen.some((one) => one.isIntersecting) && setDrawn(true), {
      rootMargin: NEAR,
    });
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, [isDrawn]);
  return (
    <article ref={element} id={anchorOf(turn)} className="turn" aria-label={`Turn ${number}`} tabIndex={-1}>
      {isDrawn ? (
        <>
          <Prompt turn={turn} number={number} />
          <Answers turn={turn} drafts={drafts} />
        </>
      ) : (
        <div className="card undrawn">
          {[turn.prompt, ...turn.answers.map((answer) => answer.response ?? answer.partial_response)].join('\n\n')}
        </div>
      )}
    </article>
  );
});
