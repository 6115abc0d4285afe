import type { Sources } from './events.ts';
import type { Json } from './plan.ts';
import type { Frame, Ref, Run, Branch } from './record.ts';
import type { Bound, Lookup } from './template.ts';

export const loopNames = ['_index', '_iteration'];

/** The frames around a branch's position, from the innermost outwards and through its ancestors. */
export function framesAround({ strands }: Pick<Run, 'strands'>, branch: Branch): Frame[] {
  const parent = strands.find(({ id }) => id === branch.parent);
  return [...branch.frames.toReversed(), ...(parent ? framesAround({ strands }, parent) : [])];
}

/** Looks up the variables that a branch can see. A sub-workflow sees only its own. */
export function lookupIn(run: Pick<Run, 'strands'>, branch: Branch, { plan, read }: Sources): Lookup {
  const bound = (ref: Ref): Bound => read(ref) as unknown as Bound;
  return (name) => {
    for (const { node: nodeIndex, turn, list, vars, fansOut } of framesAround(run, branch)) {
      const node = plan.nodes[nodeIndex]!;
      if (node.kind === 'loop' && !fansOut) {
        if (name === node.item && list) return { value: (bound(list).value as Json[])[turn]! };
        if (loopNames.includes(name)) return { value: turn + loopNames.indexOf(name) };
      }
      if (vars && Object.hasOwn(vars, name)) return bound(vars[name]!);
      if (nodeIndex === 0 && Object.hasOwn(plan.args, name)) return { value: plan.args[name]! };
      if (node.kind === 'call') break;
    }
    return undefined;
  };
}
