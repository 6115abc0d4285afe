import { textOf } from '../../machines/workflow/escape.ts';
import { isObject, type Fields, type Json } from '../../machines/workflow/plan.ts';
import { SurfError } from '../base/errors.ts';
import { typed } from './arguments.ts';
import type { Compiler } from './compile.ts';
import { flaw, within, type Place } from './name-scope.ts';
import { checked, operation, playbook } from './schema.ts';
import { findShelved, shelved, type Shelved, type SearchRoots } from './search-path.ts';
import { readSource, suggestion, type Source } from './source.ts';

/** `place` is where a definition names it. */
export function findPlaybook(name: string, whereabouts: SearchRoots, place?: Place): Shelved {
  const found = findShelved('playbooks', whereabouts, (one) => one.name === name);
  if (found) return found;
  const names = shelved('playbooks', whereabouts).map((one) => one.name);
  const hint = suggestion(name, names, 'Write out a name from: surf playbook list');
  const what = `There is no playbook "${name}".`;
  throw place ? flaw(place, what, hint) : new SurfError('unknown_playbook', what, { hint });
}

/** The same flaw, at the member that was written rather than in the step that was made of it. */
const pointingAt = (place: Place, member: string, dropped: number): Place => ({
  ...place,
  path: [],
  source: {
    ...place.source,
    offsetOf: (path) => place.source.offsetOf([...place.path, member, ...path.slice(dropped)]),
  },
});

/** An operation is a workflow: go to the site unless the tab is there, try the request, and else take the steps. */
export function addOperation(compiler: Compiler, source: Source, name: string, depth: number) {
  const { ops, origin } = checked(playbook, source.value, source, []);
  if (origin !== undefined && !/^(https?:\/\/[\w.:-]+\/?|%\{[\w-]+\})$/.test(origin))
    throw flaw(
      { source, path: ['origin'] } as Place,
      '"origin" is no origin.',
      'Write it as "https://example.com", or as an argument: "%{site}".',
    );
  const path = ['ops', name];
  const written = checked(operation, ops[name], source, path);
  const { effect, request, steps } = written;
  const body = compiler.body(written, { source, path, depth }, (place) => {
    if (!request && !steps) throw flaw(place, `"${name}" does nothing.`, 'Give it a "request", "steps", or both.');
    const isThere = {
      tool: 'js',
      args: { code: `return location.origin === new URL('${origin}').origin` },
      repeatable: true,
    };
    // A relative request would go to wherever the site has sent the tab, such as another's sign-in page.
    const astray = { if: { not: isThere }, fail: `${origin} led to another site. Sign in there, or correct "origin".` };
    const isRelative = !/^https?:/i.test(textOf(request?.url as Json));
    const arrival = {
      if: { not: isThere },
      // oxlint-disable-next-line unicorn/no-thenable
      then: [{ tool: 'go', args: { url: origin } }, ...(isRelative ? [astray] : [])],
    };
    const going =
      origin && request ? compiler.step(arrival, pointingAt({ ...place, path: [] }, 'origin', Infinity)) : [];
    const asking =
      request &&
      compiler.command(
        { tool: 'request', args: request, repeatable: effect === 'read' },
        pointingAt(place, 'request', 1),
      );
    const taking = steps ? compiler.block(steps, place, 'steps') : [];
    if (asking === undefined) return taking;
    if (!steps) return [...going, asking];
    return [compiler.add({ kind: 'try' }, { title: 'try', blocks: [[...going, asking], taking] })];
  });
  const method = typeof request?.method === 'string' ? request.method.toUpperCase() : 'GET';
  if (effect === 'read' && ['PUT', 'PATCH', 'DELETE'].includes(method))
    throw flaw(
      within({ source, path } as Place, 'effect'),
      `A ${method} request is no read.`,
      'Write "effect": "write".',
    );
  return { written, body };
}

/** The playbook's file and the operation that a `use` step names. They are taken in when the run starts. */
function chosenBy({ playbook: title, op }: Fields, place: Place, whereabouts: SearchRoots) {
  const found = findPlaybook(textOf(title), whereabouts, within(place, 'args', 'playbook'));
  const source = readSource(found.path);
  const names = Object.keys(checked(playbook, source.value, source, []).ops);
  if (typeof op === 'string' && names.includes(op)) return { source, op, title: found.name };
  const hint = suggestion(textOf(op), names, `See: surf pb ops ${found.name}`);
  throw flaw(within(place, 'args', 'op'), `The playbook ${found.name} has no operation "${textOf(op)}".`, hint);
}

/** `use` as a step is a sub-workflow, so it is as durable as its run, and ends with it. */
export function usedOperation(compiler: Compiler, given: Fields, place: Place, whereabouts: SearchRoots) {
  const { playbook: _playbook, op: _op, write, arg = [], args: named, ...loose } = given;
  const { source, op, title } = chosenBy(given, place, whereabouts);
  if (compiler.isOpen(source.name, 'ops', op))
    throw flaw(place, `"${title} ${op}" would use itself.`, 'Use "repeat" with "until".');
  const first = compiler.program.nodes.length;
  const { written, body } = addOperation(compiler, source, op, place.depth);
  const { effect, args: declared = {} } = written;
  if (effect === 'write') {
    if (write !== true)
      throw flaw(place, `"${op}" changes something on the site.`, 'Allow it with --write, or "write": true.');
    // Whatever --on-error says, the rest of a write is not made once a part of it has failed.
    for (const node of compiler.program.nodes.slice(first)) if (node.kind === 'command') node.onError ??= 'stop';
  }
  const pairs = [arg].flat().map((pair): [string, Json] => {
    const [, name = '', word = 'true'] = /^([^=]*)(?:=(.*))?$/s.exec(textOf(pair))!;
    const isLiteral = Object.hasOwn(declared, name) && !word.includes('%{');
    return [name, isLiteral ? (typed([word], declared[name]!) ?? word) : word];
  });
  const args = { ...loose, ...(isObject(named) && named), ...Object.fromEntries(pairs) };
  return { title: `use ${title} ${op}`, help: `See: surf pb ops ${title}`, declared, args, body };
}
