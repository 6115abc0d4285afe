import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { NodeView, StepView } from '../../contract/workflows/views.ts';
import { count } from '../format.ts';
import { runStepTones } from '../ui/badge.tsx';

/** A longer block at first shows only the steps around the one that the run has reached. */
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
  const notes = [status, now.length > 1 && `${now.length} at once`, times > 1 && `${count(times)} times`];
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
      <small className="clipped">
        {notes.filter(Boolean).join(' · ') || 'not taken'}
        {as && ` → ${as}`}
      </small>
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
  const [more, setMore] = useState({ earlier: 0, later: 0 });
  const start = Math.max(0, Math.min(reached - MAX_IN_BLOCK / 2, written.length - MAX_IN_BLOCK));
  const [from, to] = [Math.max(0, start - more.earlier), start + MAX_IN_BLOCK + more.later];
  const opener = (side: keyof typeof more, hidden: number): ReactNode =>
    hidden > 0 && (
      <li>
        <button type="button" onClick={() => setMore({ ...more, [side]: more[side] + 5 * MAX_IN_BLOCK })}>
          {count(hidden)} {side} steps
        </button>
      </li>
    );
  return (
    <ol className="flow">
      {opener('earlier', from)}
      {written.slice(from, to).map((place) => (
        <li key={place}>
          {graph.nodes[place]!.blocks.length > 0 ? (
            <Group place={place} graph={graph} />
          ) : (
            <Step place={place} graph={graph} />
          )}
        </li>
      ))}
      {opener('later', written.length - to)}
    </ol>
  );
}

/** The definition from top to bottom, with branches side by side and each step as it last stood. */
export function StepGraph(graph: Graph): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  // Only the graph's own box scrolls to the chosen step: the page stays where the person has it.
  useEffect(() => {
    const [around, step] = [box.current!, box.current!.querySelector<HTMLElement>('[aria-pressed=true]')];
    const top = step && step.offsetTop - around.scrollTop;
    if (step && (top! < 0 || top! + step.offsetHeight > around.clientHeight))
      around.scrollTop = step.offsetTop - around.clientHeight / 2;
  }, [graph.chosen]);
  return (
    <div ref={box} className="step-graph">
      <Block block={graph.nodes[0]?.blocks[0] ?? []} graph={graph} />
    </div>
  );
}
