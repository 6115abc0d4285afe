import { isDeepStrictEqual } from 'node:util';
import type { Json, Node, Program } from '../../../machines/workflow/plan.ts';
import type { Mark, Run, Task } from '../../../machines/workflow/record.ts';
import { namesIn } from '../../../machines/workflow/template.ts';
import { SurfError } from '../../base/errors.ts';

/*
 * Fits a corrected workflow onto a stopped run. What the run has done must be the start of a run of the corrected
 * workflow too, so each block keeps its steps up to where the run has got, and every position in the record stays true.
 * A kept step keeps its index, a new one is appended, and a dropped one stays, unreachable, for the journal's sake.
 */

export interface Progress {
  run: Run;
  /** The steps that are to be taken again, and so may change. */
  retaken: Task[];
  /** The status of a node's latest step, if it has had one. */
  statusOf: (node: number) => Mark['status'] | undefined;
  /** The run's arguments that the correction gives another value. */
  changedArgs: string[];
}

export interface CorrectedProgram {
  nodes: Node[];
  /** The numbers of the retaken steps that other steps have replaced. The rest are corrected in place. */
  replaced: number[];
}

/** The kinds of node that are in the journal whenever they have been taken. */
const JOURNALED: Node['kind'][] = ['command', 'sleep', 'person', 'set', 'fail'];
const UNTITLED: Partial<Record<Node['kind'], string>> = { output: 'yield', gather: 'collect' };

/** What a node does, without its inner steps, its title, and what only matters once it has failed. */
function meaningOf(node: Node): Json {
  const ignored = { title: 0, retry: 0, repeatable: 0, syntax: 0, hides: 0 };
  return JSON.parse(JSON.stringify({ ...node, ...ignored, blocks: node.blocks.length })) as Json;
}

const nameOf = ({ title, kind }: Node): string => `"${title ?? UNTITLED[kind] ?? kind}"`;
const toolOf = (node: Node): string => (node.kind === 'command' ? node.tool : node.kind);

export function correctProgram(before: Program, after: Program, progress: Progress): CorrectedProgram {
  const { run, retaken, statusOf, changedArgs } = progress;
  const nodes = [...before.nodes];
  const inPlace = new Set<number>();
  const isRetaken = (index: number): boolean => retaken.some(({ node }) => node === index);

  /** For each block that a branch is in, how many of its steps are finished or under way. */
  const reached = new Map<string, number>();
  for (const { frames, task } of run.strands)
    for (const frame of frames.filter(({ fansOut }) => !fansOut)) {
      const isUnderWay = frame !== frames.at(-1) || (task !== null && !retaken.includes(task));
      const key = `${frame.node} ${frame.block}`;
      reached.set(key, Math.max(reached.get(key) ?? 0, frame.at + Number(isUnderWay)));
    }

  const hasBegun = (owner: number, block: number): boolean =>
    reached.has(`${owner} ${block}`) || !!before.nodes[owner]!.blocks[block]?.some(wasTaken);
  const wasEntered = (index: number): boolean => before.nodes[index]!.blocks.some((_, block) => hasBegun(index, block));
  const wasTaken = (index: number): boolean => statusOf(index) !== undefined || wasEntered(index);

  const hasFinishedIteration = (loop: number): boolean =>
    run.strands.some(({ id, parent, frames }) =>
      frames.some(({ node, turn, fansOut }, depth) => {
        // A branch's first frame has the number of its iteration, and its parent's has the number that have begun.
        if (node !== loop || (depth === 0 && parent !== null)) return false;
        return turn > (fansOut ? run.strands.filter((child) => child.parent === id).length : 0);
      }),
    );

  /** Whether an earlier iteration of a loop has gone through the whole of this node. */
  function wasRunThrough(index: number): boolean {
    const { kind } = before.nodes[index]!;
    if (kind === 'if' || kind === 'try' || !wasEntered(index)) return false;
    const owner = before.nodes.findIndex(({ blocks }) => blocks.flat().includes(index));
    return (kind === 'loop' && hasFinishedIteration(index)) || (owner >= 0 && wasRunThrough(owner));
  }

  /** Whether an earlier iteration has taken a step. For one that is not journaled, the steps around it must tell. */
  function wasTakenEarlier(owner: number, [step, ...later]: number[]): boolean {
    if (isRetaken(step!)) return false;
    if (JOURNALED.includes(before.nodes[step!]!.kind)) return wasTaken(step!);
    return wasTaken(step!) || later.some(wasTaken) || wasRunThrough(owner);
  }

  /** How many of a block's steps must stay. A block that leaves no trace in the journal is assumed to have run. */
  function settledIn(owner: number, block: number): number {
    const { kind, blocks } = before.nodes[owner]!;
    const steps = blocks[block]!;
    const untaken = steps.findIndex((one) => JOURNALED.includes(before.nodes[one]!.kind) && !wasTaken(one));
    const wasPassedBy = untaken >= 0 || (kind === 'if' && hasBegun(owner, 1 - block));
    if (!hasBegun(owner, block) && wasPassedBy) return 0;
    return reached.get(`${owner} ${block}`) ?? (untaken < 0 ? Infinity : untaken);
  }

  function refuse(node: Node, what: string): never {
    throw new SurfError('workflow_changed', `The step ${nameOf(node)} ${what}. The run is as it was.`, {
      details: { id: run.id, differs: node.title ?? node.kind },
    });
  }

  function append(index: number): number {
    const node = after.nodes[index]!;
    return nodes.push({ ...node, blocks: node.blocks.map((block) => block.map(append)) }) - 1;
  }

  /** Puts the corrected node in the place of the old one. A sub-workflow sees none of the run's arguments. */
  function keep(old: number, index: number, args: string[], isEntered = true): number {
    const node = after.nodes[index]!;
    const inner = node.kind === 'call' && old !== 0 ? [] : args;
    const blocks = node.blocks.map((steps, block) =>
      isEntered ? fitBlock(old, block, steps, inner) : steps.map(append),
    );
    nodes[old] = { ...node, blocks };
    if (isRetaken(old)) inPlace.add(old);
    return old;
  }

  const isSame = (old: number | undefined, index: number): boolean =>
    old !== undefined && isDeepStrictEqual(meaningOf(before.nodes[old]!), meaningOf(after.nodes[index]!));
  const isSameKind = (old: number, index: number | undefined): index is number =>
    index !== undefined && toolOf(before.nodes[old]!) === toolOf(after.nodes[index]!);

  function keepFinished(old: number, index: number | undefined, args: string[]): number {
    const node = before.nodes[old]!;
    const standing = `has ${run.strands.some(({ task }) => task?.node === old) || node.blocks.length > 0 ? 'begun' : 'finished'}`;
    if (index === undefined) refuse(node, `${standing}, and the corrected workflow lacks it`);
    if (!isSame(old, index)) {
      const other = nameOf(after.nodes[index]!);
      refuse(
        node,
        `${standing}, and the corrected workflow ${other === nameOf(node) ? 'changes it' : `has ${other} in its place`}`,
      );
    }
    const used = namesIn(meaningOf(node)).find((name) => args.includes(name));
    if (used) refuse(node, `${standing} with another value of the argument "${used}"`);
    return keep(old, index, args);
  }

  function fitBlock(owner: number, block: number, corrected: number[], args: string[]): number[] {
    const [steps, settled] = [before.nodes[owner]!.blocks[block]!, settledIn(owner, block)];
    const rest = [...corrected];
    const fitted: number[] = [];
    for (const [position, old] of steps.entries()) {
      const isSettled = position < settled;
      // Another branch may have got past a retaken step, and relies on the name under which it kept its value.
      const isEdited =
        isRetaken(old) &&
        isSameKind(old, rest[0]) &&
        (isSettled
          ? before.nodes[old]!.as === after.nodes[rest[0]]!.as
          : isSame(old, rest[0]) || !isSame(steps[position + 1], rest[0]));
      if (isEdited) fitted.push(keep(old, rest.shift()!, args, wasEntered(old)));
      else if (isSettled) fitted.push(keepFinished(old, rest.shift(), args));
      else if (wasTakenEarlier(owner, steps.slice(position))) {
        // It must still be there, perhaps after new steps.
        const added = Math.max(
          0,
          rest.findIndex((index) => isSame(old, index)),
        );
        fitted.push(...rest.splice(0, added).map(append), keepFinished(old, rest.shift(), args));
      }
    }
    if (settled > steps.length && rest.length > 0)
      refuse(after.nodes[rest[0]!]!, 'is new, and the run has passed its place');
    return [...fitted, ...rest.map(append)];
  }

  keep(0, 0, changedArgs);
  return { nodes, replaced: retaken.flatMap(({ node, number }) => (inPlace.has(node) ? [] : number)) };
}
