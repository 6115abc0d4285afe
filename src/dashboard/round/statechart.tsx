import { useState, type ReactNode } from 'react';
import type { Step } from '../../../machines/round/record.ts';
import { hasEnded } from '../../../machines/round/state.ts';
import { Cell, useCell } from '../cell.ts';
import { span, sum, words } from '../format.ts';
import { stepTone } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { BOX, isOnMainLine, layouts, machineArrows, steps, type Arrow } from './chart-layout.ts';
import type { TimelineEntry } from './use-timeline.ts';

const narrowWindow = matchMedia('(max-width: 720px)');
const isNarrow = new Cell(narrowWindow.matches);
narrowWindow.addEventListener('change', ({ matches }) => isNarrow.set(matches));

const nameOf = ({ from, to }: Arrow): string => `${from} to ${to}`;

function arrowsTaken(entries: TimelineEntry[]): Arrow[] {
  const moves = entries.slice(1).map(({ step }, index) => ({ from: entries[index]!.step, to: step }));
  return [...new Map(moves.filter(({ from, to }) => from !== to).map((move) => [nameOf(move), move])).values()];
}

function StepBox({ step, entries }: { step: Step; entries: TimelineEntry[] }): ReactNode {
  const own = entries.filter((entry) => entry.step === step);
  const visits = entries.filter((entry, index) => entry.step === step && entries[index - 1]?.step !== step).length;
  const isCurrent = entries.at(-1)?.step === step;
  const note =
    visits > 0 && !hasEnded(step) && `${span(sum(own.map(({ ms }) => ms)))}${visits > 1 ? ` ×${visits}` : ''}`;
  return (
    <g
      className={`step ${stepTone(step)}`}
      data-step={step}
      data-visited={visits > 0}
      aria-current={isCurrent && 'step'}
    >
      <rect x={-BOX.width / 2} y={-BOX.height / 2} {...BOX} rx={hasEnded(step) ? BOX.height / 2 : 9} />
      <text y={note ? -3 : 4.5}>{words(step)}</text>
      {note && (
        <text className="note" y={13}>
          {note}
        </text>
      )}
    </g>
  );
}

/**
 * The state machine with the round's path. A step shows its other arrows only when pointed at, or they would hide it.
 */
export function Statechart({ entries }: { entries: TimelineEntry[] }): ReactNode {
  const layout = useCell(isNarrow) ? layouts.upright : layouts.wide;
  const [pointedAt, setPointedAt] = useState<Step>();
  const arrows = {
    main: machineArrows.filter(isOnMainLine),
    possible: machineArrows.filter(({ from }) => from === pointedAt),
    taken: arrowsTaken(entries),
  };
  return (
    <Card title="Statechart" aside="Point at a step to see where it can lead">
      <svg className="statechart" viewBox={`0 0 ${layout.size.join(' ')}`}>
        {Object.entries(arrows).map(([kind, ofKind]) => (
          <g key={kind} className={`arrows ${kind}`}>
            <marker
              id={`${kind}-head`}
              viewBox="0 0 8 8"
              refX={7}
              refY={4}
              markerWidth={8}
              markerHeight={8}
              markerUnits="userSpaceOnUse"
              orient="auto"
            >
              <polygon points="0,0 8,4 0,8" />
            </marker>
            {ofKind.map((arrow) => (
              <path key={nameOf(arrow)} d={layout.path(arrow)} markerEnd={`url(#${kind}-head)`}>
                <title>{nameOf(arrow)}</title>
              </path>
            ))}
          </g>
        ))}
        {steps.map((step) => (
          <g
            key={step}
            transform={`translate(${layout.centre(step).join()})`}
            onPointerEnter={() => setPointedAt(step)}
            onPointerLeave={() => setPointedAt(undefined)}
          >
            <StepBox step={step} entries={entries} />
          </g>
        ))}
      </svg>
    </Card>
  );
}
