import { useState, type ReactNode } from 'react';
import type { Step } from '../../../machines/round/record.ts';
import { hasEnded } from '../../../machines/round/state.ts';
import { Cell, useCell } from '../cell.ts';
import { span, sum, words } from '../format.ts';
import { stepTone } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { BOX, isOnMainLine, layouts, machineArrows, steps, type Arrow } from './chart-layout.ts';
import type { Stay } from './stays.ts';

const narrowWindow = matchMedia('(max-width: 720px)');
const isNarrow = new Cell(narrowWindow.matches);
narrowWindow.addEventListener('change', ({ matches }) => isNarrow.set(matches));

const arrowKinds = ['main', 'possible', 'taken'] as const;

const nameOf = ({ from, to }: Arrow): string => `${from} to ${to}`;

function arrowsTaken(stays: Stay[]): Arrow[] {
  const moves = stays.slice(1).map(({ step }, index) => ({ from: stays[index]!.step, to: step }));
  return [...new Map(moves.filter(({ from, to }) => from !== to).map((move) => [nameOf(move), move])).values()];
}

function StepBox({ step, stays }: { step: Step; stays: Stay[] }): ReactNode {
  const own = stays.filter((stay) => stay.step === step);
  const visits = stays.filter((stay, index) => stay.step === step && stays[index - 1]?.step !== step).length;
  const isCurrent = stays.at(-1)?.step === step;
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

/** Drawn all at once the machine's arrows would hide the round's path, so a step shows its own when pointed at. */
export function Statechart({ stays }: { stays: Stay[] }): ReactNode {
  const layout = useCell(isNarrow) ? layouts.upright : layouts.wide;
  const [pointedAt, setPointedAt] = useState<Step>();
  const arrows = {
    main: machineArrows.filter(isOnMainLine),
    possible: machineArrows.filter(({ from }) => from === pointedAt),
    taken: arrowsTaken(stays),
  };
  return (
    <Card title="Statechart" aside="Point at a step to see where it can lead">
      <svg className="statechart" viewBox={`0 0 ${layout.size.join(' ')}`}>
        {arrowKinds.map((kind) => (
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
            {arrows[kind].map((arrow) => (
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
            <StepBox step={step} stays={stays} />
          </g>
        ))}
      </svg>
    </Card>
  );
}
