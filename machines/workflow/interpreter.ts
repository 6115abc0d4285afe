import { evaluateTest } from './conditions.ts';
import { tooLarge, type Draft } from './draft.ts';
import { fail, finish, frameOf, newTask, problemOf, raise } from './step-outcomes.ts';
import { textOf } from './escape.ts';
import { MAX_BRANCHES, MAX_ITERATIONS, MAX_TAKEN_STEPS, MAX_VALUE_BYTES } from './limits.ts';
import { StepFault, type CommandStep, type Fields, type Json, type Node } from './plan.ts';
import type { Frame, Ref, Branch } from './record.ts';
import { parseDuration } from '../duration.ts';
import { HIDDEN } from './secrets.ts';
import { canMove, isHalted } from './tasks.ts';
import { render, renderFields, type Bound, type Scope } from './template.ts';

/** One transition makes no more moves than this, so that a loop with no command in it cannot hold the worker. */
const MOVES_AT_ONCE = 2000;
const MAX_SHOWN_CHARS = 10_000;

const quote = (value: Json | undefined): string => JSON.stringify(value ?? null).slice(0, 100);

/** A step's input as it is stored for display: clipped, and without its hidden fields' values. */
function inputForDisplay(input: Fields, { hides = [] }: CommandStep): Fields {
  const clipped = (value: Json): Json =>
    textOf(value).length > MAX_SHOWN_CHARS ? `${textOf(value).slice(0, MAX_SHOWN_CHARS)}…` : value;
  const entries = Object.entries(input);
  return Object.fromEntries(entries.map(([name, value]) => [name, hides.includes(name) ? HIDDEN : clipped(value)]));
}

/** Stores a command's input for display. Throws if a placeholder names nothing. */
export const keepInput = (draft: Draft, branch: Branch, step: CommandStep): Ref =>
  draft.keep({ value: inputForDisplay(renderFields(step.args, { lookup: draft.lookup(branch) }, step.syntax), step) });

function iterationsOf(draft: Draft, node: Node & { kind: 'loop' }, scope: Scope): Pick<Frame, 'count' | 'list'> {
  const given = render(node.list ?? node.times!, scope);
  if (node.list !== undefined && !Array.isArray(given))
    throw new StepFault('bad_value', `"each" needs a list, and has ${quote(given)}.`);
  const count = node.list === undefined ? Number(textOf(given) || NaN) : (given as Json[]).length;
  if (!Number.isInteger(count) || count < 0)
    throw new StepFault('bad_value', `"repeat" needs a whole number, and has ${quote(given)}.`);
  if (count > MAX_ITERATIONS)
    throw new StepFault('limit_exceeded', `A loop has at most ${MAX_ITERATIONS} iterations, and this has ${count}.`);
  draft.additions.areNeeded = true;
  return { count, list: node.list === undefined ? undefined : draft.keep({ value: given! }) };
}

/** A node of the linked list in which a loop or fan-out collects its values. */
type Link = [turn: number, value: Ref | null, before: Ref | null];

function collect(draft: Draft, frame: Frame, turn: number, value: Ref | null): void {
  const node = draft.nodeOf(frame);
  if (!('collects' in node && node.collects)) return;
  frame.gathered = draft.note([turn, value, frame.gathered ?? null] satisfies Link);
  draft.additions.areNeeded = true;
}

function gathered(draft: Draft, last: Ref | null): Json[] {
  const values: Json[] = [];
  for (let [link, bytes] = [last, 0]; link;) {
    const [turn, value, before] = draft.read(link) as Link;
    values[turn] = value && (draft.read(value) as unknown as Bound).value;
    if ((bytes += textOf(values[turn]).length) > MAX_VALUE_BYTES) throw tooLarge('A value');
    link = before;
  }
  return Array.from(values, (value) => value ?? null);
}

/** Executes the branch's current step, as far as that needs nothing from outside. */
function enter(draft: Draft, branch: Branch, nodeIndex: number): void {
  const node = draft.plan.nodes[nodeIndex]!;
  const frame = frameOf(branch);
  const scope = { lookup: draft.lookup(branch) };
  const open = (inner: Partial<Frame>): void =>
    void branch.frames.push({ node: nodeIndex, block: 0, at: 0, turn: 0, ...inner });
  const give = (value: Json | undefined): void => {
    draft.bind(branch, node.as, (branch.last = draft.keep({ value: value ?? null })));
    frame.at++;
  };
  if (++draft.run.entered > MAX_TAKEN_STEPS)
    throw new StepFault('limit_exceeded', `A run takes at most ${MAX_TAKEN_STEPS} steps.`);

  switch (node.kind) {
    case 'command': {
      const input = keepInput(draft, branch, node);
      const task = Object.assign(newTask(draft, branch, nodeIndex), { input });
      if (node.route !== 'page' || branch.restsUntil <= draft.at) return draft.mark(task);
      return void Object.assign(task, { status: 'pausing', until: branch.restsUntil });
    }
    case 'sleep': {
      const given = render(node.duration, scope);
      const until = draft.at + parseDuration(textOf(given));
      if (Number.isNaN(until))
        throw new StepFault('bad_value', `"sleep" needs a time such as 30s or 2h, and has ${quote(given)}.`);
      return draft.update(newTask(draft, branch, nodeIndex), { status: 'sleeping', until });
    }
    case 'person': {
      const input = draft.keep({ value: { [node.wants]: textOf(render(node.message, scope)) } });
      const until = node.timeoutMs === undefined ? undefined : draft.at + node.timeoutMs;
      draft.additions.areNeeded = true;
      return draft.update(newTask(draft, branch, nodeIndex), { status: 'asking', input, until });
    }
    case 'set': {
      const values = renderFields(node.values, scope);
      const refs = Object.keys(node.values).map((name) => [name, draft.keep({ value: values[name] ?? null })] as const);
      for (const [name, ref] of refs) draft.bind(branch, name, ref);
      Object.assign(newTask(draft, branch, nodeIndex), { input: refs.length === 1 ? refs[0]![1] : undefined });
      return finish(draft, branch);
    }
    case 'fail':
      throw new StepFault('workflow_failed', textOf(render(node.message, { ...scope, isLenient: true })));
    case 'if':
      return open({ block: evaluateTest(node.test, scope.lookup, draft) ? 0 : 1 });
    case 'try':
      return open({});
    case 'loop': {
      const turns = iterationsOf(draft, node, scope);
      branch.last = null;
      return open({ ...turns, fansOut: node.limit > 1 || turns.count === 0 || undefined });
    }
    case 'parallel':
      return open({ count: node.blocks.length, fansOut: true });
    case 'call': {
      const args = Object.entries({ ...node.defaults, ...renderFields(node.args, scope) });
      const vars = Object.fromEntries(args.map(([name, value]) => [name, draft.keep({ value })]));
      draft.additions.areNeeded = true;
      branch.last = null;
      return open({ vars });
    }
    case 'until':
      if (evaluateTest(node.test, scope.lookup, draft)) frame.count = frame.turn + 1;
      frame.at++;
      return;
    case 'gather':
      return give(gathered(draft, branch.last));
    case 'output':
      return give(render(node.value, scope));
  }
}

/** Leaves the branch's innermost block. */
function close(draft: Draft, branch: Branch): void {
  const frame = branch.frames.pop()!;
  const node = draft.nodeOf(frame);
  if ('collects' in node && node.collects) branch.last = frame.gathered ?? null;
  if (branch.frames.length === 0) return void (draft.run.variables = frame.vars!);
  frameOf(branch).at++;
  if (node.as !== undefined) draft.bind(branch, node.as, branch.last ?? draft.note({ value: null }));
}

/** Ends a child branch, which hands its variables and its value to its parent. */
function join(draft: Draft, branch: Branch): void {
  const parent = draft.run.strands.find(({ id }) => id === branch.parent)!;
  const { vars = {}, turn } = frameOf(branch);
  for (const [name, ref] of Object.entries(vars)) draft.bind(parent, name, ref);
  collect(draft, frameOf(parent), turn, branch.last);
  parent.last = branch.last;
  draft.run.strands = draft.run.strands.filter((other) => other !== branch);
}

const childCountOf = (draft: Draft, { id }: Branch): number =>
  draft.run.strands.filter(({ parent }) => parent === id).length;

function mayStartBranch(draft: Draft, branch: Branch): boolean {
  const frame = branch.frames.at(-1);
  if (!frame?.fansOut || frame.rising || frame.turn >= frame.count!) return false;
  const children = childCountOf(draft, branch);
  return (
    children === 0 ||
    (children < (draft.nodeOf(frame) as { limit: number }).limit && draft.run.strands.length <= MAX_BRANCHES)
  );
}

function startBranch(draft: Draft, branch: Branch): void {
  const frame = frameOf(branch);
  const { node, list } = frame;
  const turn = frame.turn++;
  const block = draft.nodeOf(frame).kind === 'parallel' ? turn : 0;
  const frames = [{ node, block, at: 0, turn, list, vars: {} }];
  draft.run.strands.push({ ...branch, id: draft.run.strandsMade++, parent: branch.id, frames, last: null });
}

function move(draft: Draft, branch: Branch): void {
  const frame = frameOf(branch);
  if (mayStartBranch(draft, branch)) return startBranch(draft, branch);
  if (frame.fansOut) return frame.rising ? raise(draft, branch, frame.rising) : close(draft, branch);

  const node = draft.nodeOf(frame);
  const nodeIndex = node.blocks[frame.block]![frame.at];
  if (nodeIndex !== undefined) {
    try {
      return enter(draft, branch, nodeIndex);
    } catch (error) {
      newTask(draft, branch, nodeIndex);
      return fail(draft, branch, problemOf(error));
    }
  }
  if (branch.parent !== null && branch.frames.length === 1) return join(draft, branch);
  collect(draft, frame, frame.turn, branch.last);
  if (node.kind !== 'loop' || ++frame.turn >= frame.count!) return close(draft, branch);
  frame.at = 0;
  branch.last = null;
}

/** Advances every branch until it is in a step. Returns whether any moved. */
export function walk(draft: Draft): boolean {
  const { run } = draft;
  let moves = 0;
  for (; moves < MOVES_AT_ONCE && !isHalted(run); moves++) {
    const branch = run.strands.find((one) => canMove(run, one) || mayStartBranch(draft, one));
    if (!branch) break;
    move(draft, branch);
  }
  return moves > 0;
}
