import type { ReactNode } from 'react';
import { useNow } from '../engine/clock.ts';
import { dateAndTime, roughSpan, span } from '../format.ts';

export function Ago({ time }: { time: string }): ReactNode {
  const [largestUnit] = roughSpan(useNow() - Date.parse(time)).split(' ');
  return (
    <time dateTime={time} title={dateAndTime(time)}>
      {largestUnit} ago
    </time>
  );
}

export function ResumesAt({ at }: { at: string }): ReactNode {
  const leftMs = Date.parse(at) - useNow();
  return (
    <time role="timer" dateTime={at} title={dateAndTime(at)}>
      {leftMs < 1000 ? 'Goes on now.' : `Goes on in ${roughSpan(leftMs)}.`}
    </time>
  );
}

/** The time from `from` to `to`. It ticks while there is no `to`. */
export function Elapsed({ from, to }: { from: string; to?: string | null }): ReactNode {
  const now = useNow();
  return to ? span(Date.parse(to) - Date.parse(from)) : roughSpan(now - Date.parse(from));
}
