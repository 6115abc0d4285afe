import type { ReactNode } from 'react';
import type { OutputOf } from '../../contract/index.ts';
import type { StepView } from '../../contract/workflows/views.ts';
import { useNow } from '../engine/clock.ts';
import { count, share, span } from '../format.ts';
import { runStepTones } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { Empty } from '../ui/placeholders.tsx';

interface TimelineProps {
  run: OutputOf<'workflow.show'>;
  /** The cursor of each page that has been gone back through. */
  pages: number[];
  setPages: (pages: number[]) => void;
  choose: (step: StepView) => void;
}

/** Each step that was taken, newest first, with a bar for when it ran. */
export function Timeline({ run, pages, setPages, choose }: TimelineProps): ReactNode {
  const now = useNow();
  const { steps = [], current, earlier, chosen } = run;
  const underWay = pages.length > 0 ? [] : current.filter(({ status }) => status !== 'failed');
  const rows = [...steps, ...underWay]
    .toSorted((one, other) => one.number - other.number)
    .map((step) => {
      const [from, at] = [Date.parse(step.started_at), Date.parse(step.at)];
      return { step, from, to: underWay.includes(step) && !run.ended_at ? Math.max(at, now) : at };
    });
  const [start, end] = [Math.min(...rows.map(({ from }) => from)), Math.max(...rows.map(({ to }) => to))];
  return (
    <Card title="Timeline" aside={`${count(run.steps_done)} done`}>
      {rows.length === 0 && <Empty title="No step has been taken." />}
      <ol className="history">
        {rows.toReversed().map(({ step, from, to }) => (
          <li key={`${step.number} ${step.revision}`} className={runStepTones[step.status]}>
            <button
              type="button"
              className="plain"
              aria-pressed={chosen?.number === step.number && chosen.at === step.at}
              onClick={() => choose(step)}
            >
              <span className="clipped" title={step.title}>
                {step.number}. {step.title}
              </span>
              <span className="toned">{step.status}</span>
              <span className="span">
                <span style={{ left: share(from - start, end - start), width: share(to - from, end - start) }} />
              </span>
              <span className="figure muted">{span(to - from)}</span>
            </button>
          </li>
        ))}
      </ol>
      {(earlier !== null || pages.length > 0) && (
        <footer className="buttons step-pages">
          {pages.length > 0 && (
            <button type="button" onClick={() => setPages(pages.slice(0, -1))}>
              Later steps
            </button>
          )}
          {earlier !== null && (
            <button type="button" onClick={() => earlier !== pages.at(-1) && setPages([...pages, earlier])}>
              Earlier steps
            </button>
          )}
        </footer>
      )}
    </Card>
  );
}
