import type { ReactNode } from 'react';
import type { NodeView, StepView } from '../../contract/workflows/views.ts';
import { count } from '../format.ts';
import { runStepTones } from '../ui/badge.tsx';

/** A longer block shows only the steps around the one that the run has reached. */
const MAX_IN_BLOCK = 200;
const laneNames: Record<string, string[]> = { if: ['yes', 'no'], try: ['try', 'catch'] };

interface Graph {
  nodes: NodeView[];
  current: StepView[];
  chosen: number | undefined;
  choose: (node: number) => void;
}

function Step({ place, graph }: { place: number; graph: Graph }): ReactNode {
  const { title, as, times, status: latest } = graph.nodes[place]!;
  const now = graph.current.filter(({ node }) => node === place);
  const status = now[0]?.status ?? latest;
  const notes = [
    status,
    now.length > 1 && `${now.length} at once`,
    times > 1 && `${count(times)} times`,
    as && `→ ${as}`,
  ];
  return (
    <button
      type="button"
      className={`node ${status ? runStepTones[status] : 'untaken'}`}
      title={title!}
      aria-current={now.length > 0 && 'step'}
      aria-pressed={graph.chosen === place}
      onClick={() => graph.choose(place)}
    >
      <strong className="clipped">{title}</strong>
      <small className="clipped">{notes.filter(Boolean).join(' · ') || 'not taken'}</small>
    </button>
  );
}

function Group({ place, graph }: { place: number; graph: Graph }): ReactNode {
  const { title, kind, blocks, turn } = graph.nodes[place]!;
  const lanes = blocks
    .map((block, index) => ({ block, index }))
    .filter(({ block }) => block.some((inner) => graph.nodes[inner]!.title !== null));
  return (
    <div className="group">
      <p className="muted small" title={title!}>
        <span className="clipped">{title}</span>
        {turn && kind === 'loop' && <span className="tag">{turn.map(count).join(' of ')}</span>}
      </p>
      <div className="lanes">
        {lanes.map(({ block, index }) => (
          <div key={index}>
            {(lanes.length > 1 || index > 0) && <small>{laneNames[kind]?.[index]}</small>}
            <Block block={block} graph={graph} />
          </div>
        ))}
      </div>
    </div>
  );
}

function Block({ block, graph }: { block: number[]; graph: Graph }): ReactNode {
  const written = block.filter((place) => graph.nodes[place]!.title !== null);
  const reached = written.findLastIndex((place) => graph.nodes[place]!.status);
  const from = Math.max(0, Math.min(reached - MAX_IN_BLOCK / 2, written.length - MAX_IN_BLOCK));
  const later = written.length - from - MAX_IN_BLOCK;
  return (
    <ol className="flow">
      {from > 0 && <li className="muted">{count(from)} earlier steps</li>}
      {written.slice(from, from + MAX_IN_BLOCK).map((place) => (
        <li key={place}>
          {graph.nodes[place]!.blocks.length > 0 ? (
            <Group place={place} graph={graph} />
          ) : (
            <Step place={place} graph={graph} />
          )}
        </li>
      ))}
      {later > 0 && <li className="muted">{count(later)} later steps</li>}
    </ol>
  );
}

/** The definition from top to bottom, with branches side by side and each step as it last stood. */
export function StepGraph(graph: Graph): ReactNode {
  return (
    <div className="step-graph">
      <Block block={graph.nodes[0]?.blocks[0] ?? []} graph={graph} />
    </div>
  );
}
