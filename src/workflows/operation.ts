import { textOf } from '../../machines/workflow/escape.ts';
import {
  isObject,
  type Action,
  type Fields,
  type Json,
  type Node,
  type Program,
} from '../../machines/workflow/plan.ts';
import { SurfError } from '../base/errors.ts';
import { parseArgument } from './arguments.ts';
import { within, type Location } from './location.ts';
import { operation, parsePart, parseWhole, playbook, type Definition } from './schema.ts';
import { findLibraryFile, usableFiles, type LibraryFile, type SearchRoots } from './search-path.ts';
import { errorAt, readSource, suggestion, type Source } from './source.ts';

/** The variable that has what `element.find` last found. */
const FOUND = '_found';

/** The part of the `Compiler` with which an operation's steps are added. */
interface StepAdder {
  program: Program;
  add(action: Action, extras?: Pick<Node, 'title' | 'blocks'>): number;
  isOpen(file: string, ...path: string[]): boolean;
  body(
    definition: Pick<Definition, 'args' | 'output'>,
    at: Omit<Location, 'names'>,
    steps: (at: Location) => number[],
  ): number[];
  block(steps: unknown[], around: Location, member: string): number[];
  step(given: unknown, at: Location): number[];
  command(step: { tool: string; args: Fields; repeatable: boolean }, at: Location): number;
}

/** Finds a playbook by name, or throws. `location` is where a definition names it. */
export function findPlaybook(name: string, roots: SearchRoots, location?: Location): LibraryFile {
  const found = findLibraryFile('playbooks', roots, (one) => one.name === name);
  if (found) return found;
  const names = usableFiles('playbooks', roots).map((one) => one.name);
  const hint = suggestion(name, names, 'Write out a name from: surf playbook list');
  const what = `There is no playbook "${name}".`;
  throw location ? errorAt(location, what, hint) : new SurfError('unknown_playbook', what, { hint });
}

/** A location whose errors point at the member that the author wrote, not into the step that was generated from it. */
const relocatedTo = (location: Location, member: string, dropped: number): Location => ({
  ...location,
  path: [],
  source: {
    ...location.source,
    offsetOf: (path) => location.source.offsetOf([...location.path, member, ...path.slice(dropped)]),
  },
});

/** Compiles a step that first waits for its target. If that has moved, a read takes the closest, and a write fails. */
function addFoundStep(compiler: StepAdder, step: unknown, effect: 'read' | 'write', around: Location, index: number) {
  const location = { ...within(around, 'steps', index), depth: around.depth + 1 };
  const { tool, args, name, if: condition, onError } = isObject(step) ? step : ({} as Fields);
  const target = isObject(args) && args.target;
  const isPlain = typeof tool === 'string' && !/^(wait|element)\b/.test(tool) && !condition && !onError;
  if (!isPlain || typeof target !== 'string' || /^@?e\d+$/.test(target)) return compiler.step(step, location);
  const find = { name: `find ${target}`, tool: 'element.find', args: { target }, as: FOUND };
  const findClosest = { ...find, name: 'take the closest', args: { target, closest: true, no_write: true } };
  const search = effect === 'read' ? { name: 'try', try: [find], catch: [findClosest] } : find;
  const found = {
    ...(step as Fields),
    name: name ?? `${tool} ${target}`,
    args: { ...(args as Fields), target: `%{${FOUND}.target}` },
  };
  return [...compiler.step(search, relocatedTo(location, 'args', Infinity)), ...compiler.step(found, location)];
}

/** A replay must not go on from a request that failed. A sign-in page may come with any status, so `go` is exempt. */
function stopIfFailed(node: Node): void {
  if (node.kind === 'command' && node.tool !== 'go' && node.onError !== 'continue') node.stopsIfFailed = true;
}

/** Compiles an operation: go to the site unless the tab is there, try the request, and fall back on the steps. */
export function addOperation(compiler: StepAdder, source: Source, name: string, depth: number) {
  const { ops, origin } = parseWhole(playbook, source);
  if (origin !== undefined && !/^(https?:\/\/[\w.:-]+\/?|%\{[\w-]+\})$/.test(origin))
    throw errorAt(
      { source, path: ['origin'] },
      '"origin" is no origin.',
      'Write it as "https://example.com", or as an argument: "%{site}".',
    );
  const path = ['ops', name];
  const written = parsePart(operation, ops[name], { source, path });
  const { effect, request, steps } = written;
  const body = compiler.body(written, { source, path, depth }, (location) => {
    if (!request && !steps)
      throw errorAt(location, `"${name}" does nothing.`, 'Give it a "request", "steps", or both.');
    const code = `return location.origin === new URL('${origin}').origin`;
    const isElsewhere = { not: { tool: 'js', args: { code }, repeatable: true } };
    // A relative request would go to wherever the site has sent the tab, such as another's sign-in page.
    const fail = `${origin} led to another site. Sign in there, or correct "origin".`;
    const isRelative = !/^https?:/i.test(textOf(request?.url as Json));
    const goToOrigin = {
      if: isElsewhere,
      // oxlint-disable-next-line unicorn/no-thenable
      then: [{ tool: 'go', args: { url: origin } }, ...(isRelative ? [{ if: isElsewhere, fail }] : [])],
    };
    const navigation =
      origin && request ? compiler.step(goToOrigin, relocatedTo({ ...location, path: [] }, 'origin', Infinity)) : [];
    const requestStep = request && { tool: 'request', args: request, repeatable: effect === 'read' };
    const requestNode = requestStep && compiler.command(requestStep, relocatedTo(location, 'request', 1));
    const firstStep = compiler.program.nodes.length;
    const stepNodes = written.findTargets
      ? (steps ?? []).flatMap((step, index) => addFoundStep(compiler, step, effect, location, index))
      : compiler.block(steps ?? [], location, 'steps');
    if (effect === 'write' || written.findTargets) compiler.program.nodes.slice(firstStep).forEach(stopIfFailed);
    if (requestNode === undefined) return stepNodes;
    if (!steps) return [...navigation, requestNode];
    return [compiler.add({ kind: 'try' }, { title: 'try', blocks: [[...navigation, requestNode], stepNodes] })];
  });
  const method = typeof request?.method === 'string' ? request.method.toUpperCase() : 'GET';
  if (effect === 'read' && ['PUT', 'PATCH', 'DELETE'].includes(method))
    throw errorAt({ source, path: [...path, 'effect'] }, `A ${method} request is no read.`, 'Write "effect": "write".');
  return { written, body };
}

/** The playbook's file and the operation that a `use` step names. Both are read when the run starts. */
function operationNamedBy({ playbook: title, op }: Fields, location: Location, roots: SearchRoots) {
  const found = findPlaybook(textOf(title), roots, within(location, 'args', 'playbook'));
  const source = readSource(found.path);
  const names = Object.keys(parseWhole(playbook, source).ops);
  if (typeof op === 'string' && names.includes(op)) return { source, op, title: found.name };
  const hint = suggestion(textOf(op), names, `See: surf pb ops ${found.name}`);
  throw errorAt(within(location, 'args', 'op'), `The playbook ${found.name} has no operation "${textOf(op)}".`, hint);
}

/** Compiles a `use` step as a sub-workflow, so that it is as durable as its run, and ends with it. */
export function addUsedOperation(compiler: StepAdder, given: Fields, location: Location, roots: SearchRoots) {
  const { playbook: _playbook, op: _op, write, arg = [], args: named, ...loose } = given;
  const { source, op, title } = operationNamedBy(given, location, roots);
  if (compiler.isOpen(source.name, 'ops', op))
    throw errorAt(location, `"${title} ${op}" would use itself.`, 'Use "repeat" with "until".');
  const first = compiler.program.nodes.length;
  const { written, body } = addOperation(compiler, source, op, location.depth);
  const { effect, args: declared = {} } = written;
  if (effect === 'write') {
    if (write !== true)
      throw errorAt(location, `"${op}" changes something on the site.`, 'Allow it with --write, or "write": true.');
    // Whatever --on-error says, the rest of a write is not made once a part of it has failed.
    for (const node of compiler.program.nodes.slice(first)) if (node.kind === 'command') node.onError ??= 'stop';
  }
  const pairs = [arg].flat().map((pair): [string, Json] => {
    const [, name = '', word = 'true'] = /^([^=]*)(?:=(.*))?$/s.exec(textOf(pair))!;
    const isLiteral = Object.hasOwn(declared, name) && !word.includes('%{');
    return [name, isLiteral ? (parseArgument([word], declared[name]!) ?? word) : word];
  });
  const args = { ...loose, ...(isObject(named) && named), ...Object.fromEntries(pairs) };
  return { title: `use ${title} ${op}`, help: `See: surf pb ops ${title}`, declared, args, body };
}
