import type { ReactNode } from 'react';
import { dateAndTime, share, span, sum, timeOfDay, words } from '../format.ts';
import { stepTone } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import type { TimelineEntry } from './use-timeline.ts';

export function Timeline({ entries }: { entries: TimelineEntry[] }): ReactNode {
  const totalMs = sum(entries.map(({ ms }) => ms));
  return (
    <Card title="Timeline" aside={span(totalMs)}>
      <ol className="timeline">
        {entries.map(({ revision, at, step, event, detail, startMs, ms }) => (
          <li key={revision} className={stepTone(step)}>
            <time dateTime={at} title={dateAndTime(at)}>
              {timeOfDay(at)}
            </time>
            <p>
              <strong>{words(step)}</strong> <code>{event}</code> {detail && <code className="tag">{detail}</code>}
            </p>
            <span className="track">
              <span style={{ left: share(startMs, totalMs), width: share(ms, totalMs) }} />
            </span>
            <span className="figure">{ms > 0 && span(ms)}</span>
          </li>
        ))}
      </ol>
    </Card>
  );
}
