import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Program } from '../../../machines/workflow/plan.ts';
import { causeOf, SurfError } from '../../contract/errors.ts';
import type { PlaybookView } from '../../contract/workflows/library.ts';
import { sha256 } from '../../home/files.ts';
import type { Declared } from './arguments.ts';
import { Compiler } from './compile.ts';
import { flaw, within, type Place } from './names.ts';
import { argumentViews, outline } from './outline.ts';
import { checked, operation, playbook } from './schema.ts';
import { playbookFile, shelved, type Shelved, type Whereabouts } from './shelf.ts';
import { readSource, suggestion, type Source } from './source.ts';

export interface Operation {
  name: string;
  description: string;
  effect: 'read' | 'write';
  strategies: ('request' | 'workflow')[];
  args: Declared;
  program: Program;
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
function compileOperation(
  source: Source,
  title: string,
  name: string,
  origin: string | undefined,
  whereabouts: Whereabouts,
): Operation {
  const path = ['ops', name];
  const written = checked(operation, (source.value as { ops: Record<string, unknown> }).ops[name], source, path);
  const { effect, request, steps, args = {}, description = '' } = written;
  const compiler = new Compiler(whereabouts);

  const body = compiler.body(written, { source, path, depth: 0 }, (place) => {
    if (!request && !steps) throw flaw(place, `"${name}" does nothing.`, 'Give it a "request", "steps", or both.');
    const isThere = {
      tool: 'js',
      args: { code: `return location.origin === new URL('${origin}').origin` },
      repeatable: true,
    };
    const arrival = { if: { not: isThere }, tool: 'go', args: { url: origin } };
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
    return [...going, compiler.add({ kind: 'try' }, { title: 'try', blocks: [[asking], taking] })];
  });
  const method = typeof request?.method === 'string' ? request.method.toUpperCase() : 'GET';
  if (effect === 'read' && ['PUT', 'PATCH', 'DELETE'].includes(method))
    throw flaw(
      within({ source, path } as Place, 'effect'),
      `A ${method} request is no read.`,
      'Write "effect": "write".',
    );
  const strategies = [...(request ? ['request' as const] : []), ...(steps ? ['workflow' as const] : [])];
  return { name, description, effect, strategies, args, program: compiler.finish(`${title} ${name}`, body) };
}

export function readPlaybook(found: Shelved, whereabouts: Whereabouts) {
  const source = readSource(found.path);
  const { ops, origin, description = '', version, name } = checked(playbook, source.value, source, []);
  if (origin !== undefined && !/^(https?:\/\/[\w.:-]+\/?|%\{[\w-]+\})$/.test(origin))
    throw flaw(
      { source, path: ['origin'] } as Place,
      '"origin" is no origin.',
      'Write it as "https://example.com", or as an argument: "%{site}".',
    );
  const operations = Object.keys(ops).map((op) => compileOperation(source, found.name, op, origin, whereabouts));
  const view: PlaybookView = {
    ...found,
    description,
    version: version === undefined ? null : String(version),
    origin: origin ?? null,
    sha256: sha256(source.text),
    ops: operations.map(({ program, args, ...rest }) => ({
      ...rest,
      args: argumentViews(args),
      steps: outline(program),
    })),
  };
  return { view, operations, ownName: name };
}

export function findPlaybook(name: string, whereabouts: Whereabouts): Shelved {
  const all = shelved('playbooks', whereabouts);
  const found = all.find((one) => one.name === name);
  if (found) return found;
  const hint = suggestion(
    name,
    all.map((one) => one.name),
    'List them: surf playbook list',
  );
  throw new SurfError('unknown_playbook', `There is no playbook "${name}".`, { hint });
}

/** A playbook is one file, so that is all that is copied: nothing else in its folder can come along unseen. */
export function copyPlaybook(file: string, folder: string, force: boolean): string {
  const target = join(folder, basename(file));
  const there = playbookFile(folder);
  const content = readFileSync(file);
  if (there && (there !== target || !(force || readFileSync(there).equals(content))))
    throw new SurfError('output_unwritable', `${there} is there already.`, {
      hint: there === target ? 'To replace it, add --force.' : 'Remove it, then run the command again.',
    });
  try {
    mkdirSync(folder, { recursive: true });
    writeFileAtomic.sync(target, content);
  } catch (error) {
    throw new SurfError('output_unwritable', `${target} cannot be written: ${causeOf(error)}.`, {
      hint: 'Name a folder that you can write.',
    });
  }
  return target;
}

export function playbookIn(given: string): Shelved {
  const path = playbookFile(given) ?? (/\/playbook\.\w+$/.test(given) && existsSync(given) ? given : undefined);
  if (!path) throw new SurfError('input_unreadable', `${given} has no playbook.json or playbook.yaml.`);
  return { name: basename(dirname(path)).replace(/-playbook$/, ''), scope: 'user', path };
}
