import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { TurnView } from '../../contract/threads/views.ts';
import { words } from '../format.ts';
import { tones } from '../ui/badge.tsx';
import { anchorOf } from './turn.tsx';

const topOf = (element: Element): number => element.getBoundingClientRect().top;

/** The anchor of the turn that is being read: the first that starts high in the window, or else the one that fills it. */
function readingAnchor(): string | undefined {
  const covered = document.querySelector('.page-head')?.getBoundingClientRect().bottom ?? 0;
  const begun = [...document.querySelectorAll('.turn')].filter((turn) => topOf(turn) < innerHeight * 0.6);
  return (begun.find((turn) => topOf(turn) >= covered) ?? begun.at(-1))?.id;
}

function useReading(): string | undefined {
  const [anchor, setAnchor] = useState<string>();
  useEffect(() => {
    const update = (): void => setAnchor(readingAnchor());
    addEventListener('scroll', update);
    return () => removeEventListener('scroll', update);
  }, []);
  return anchor;
}

interface OutlineProps {
  turns: TurnView[];
  /** The number of the first of `turns`. */
  first: number;
  onChoose: (turn: TurnView) => void;
}

/** A thread's prompts, each of which leads to its turn. It is one stop for Tab, and the arrow keys move within it. */
export function Outline({ turns, first, onChoose }: OutlineProps): ReactNode {
  const list = useRef<HTMLOListElement>(null);
  const reading = useReading();
  const current = turns.find((turn) => anchorOf(turn) === reading) ?? turns.at(-1);
  useEffect(() => {
    // `scrollIntoView` could move the page too.
    const item = list.current!.querySelector<HTMLElement>('[aria-current=true]');
    list.current!.scrollTop = (item?.offsetTop ?? 0) - list.current!.clientHeight / 2;
  }, [current?.id, turns.length]);
  return (
    <nav className="outline" aria-label="Turns">
      <ol ref={list}>
        {turns.map((turn, position) => {
          const { state } = turn.answers.findLast((answer) => answer.state !== 'captured') ?? turn.answers[0]!;
          const move = (key: string): void =>
            list.current!.querySelectorAll('button')[position + (key === 'ArrowUp' ? -1 : 1)]?.focus();
          return (
            <li key={turn.id}>
              <button
                type="button"
                aria-current={turn === current}
                tabIndex={turn === current ? 0 : -1}
                onClick={() => onChoose(turn)}
                onKeyDown={(event) => {
                  if (event.key !== 'ArrowUp' && event.key !== 'ArrowDown') return;
                  event.preventDefault();
                  move(event.key);
                }}
              >
                <span className="figure">{first + position}</span>{' '}
                <span className="clipped grow">{turn.answers[0]!.title}</span>
                {state !== 'captured' && <span className={`dot ${tones[state]}`} title={words(state)} />}
              </button>
            </li>
          );
        })}
      </ol>
    </nav>
  );
}
