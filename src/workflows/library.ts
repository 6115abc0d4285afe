import { join } from 'node:path';
import { isObject } from '../../machines/workflow/plan.ts';
import { messageOf, SurfError } from '../base/errors.ts';
import type { OutputOf, ParsedInputOf } from '../contract/index.ts';
import type { WorkflowView } from '../contract/workflows/library.ts';
import { compile } from './compile.ts';
import { findPlaybook } from './operation.ts';
import { argumentViews, outline } from './outline.ts';
import { copyPlaybook, playbookIn, readPlaybook } from './playbooks.ts';
import { jsonSchema } from './schema.ts';
import {
  allShelved,
  findWorkflow,
  shelved,
  shelves,
  survey,
  type Kind,
  type Shelved,
  type SearchRoots,
} from './search-path.ts';
import { readSource, suggestion } from './source.ts';
import { revoke, trust } from './trust.ts';

export function unknownWorkflow(name: string, whereabouts: SearchRoots, others: string[] = []): SurfError {
  const known = [...shelved('workflows', whereabouts).map((one) => one.name), ...others];
  const hint = suggestion(name, known, 'List them: surf workflow.list');
  return new SurfError('unknown_workflow', `There is no workflow ${others.length > 0 ? 'or command ' : ''}"${name}".`, {
    hint,
  });
}

function describe(given: string, whereabouts: SearchRoots): WorkflowView {
  const found =
    given === '-' ? ({ name: 'stdin', scope: 'project', path: given } as const) : findWorkflow(given, whereabouts);
  if (!found) throw unknownWorkflow(given, whereabouts);
  const { program, definition } = compile(readSource(found.path), found.name, whereabouts);
  return {
    ...found,
    description: definition.description ?? '',
    args: argumentViews(definition.args),
    steps: outline(program),
  };
}

function listed(found: Shelved) {
  try {
    const { value } = readSource(found.path);
    const { description, name } = isObject(value) ? value : ({} as Record<string, unknown>);
    return { ...found, description: [description, name, ''].find((words) => typeof words === 'string')! };
  } catch (error) {
    return { ...found, description: '', flaw: messageOf(error) };
  }
}

function listOf(kind: Kind, whereabouts: SearchRoots) {
  const { usable, blocked } = survey(kind, whereabouts);
  const passedOver = blocked.map(({ name, scope, path, reason }) => ({
    name,
    scope,
    path,
    description: '',
    flaw: reason,
  }));
  return [...usable.map(listed), ...passedOver];
}

/** Trusts a project's file as it is now, with the files that it calls. */
function trustFile(kind: Kind, found: Shelved, whereabouts: SearchRoots): void {
  // It is read as it will be once trusted, since one of a playbook's operations may use another.
  const assuming = { ...whereabouts, trusting: found.path };
  const { sources } =
    kind === 'playbooks' ? readPlaybook(found, assuming) : compile(readSource(found.path), found.name, assuming);
  // The built-in ones change with each release.
  const own = sources.filter(({ name }) => name === found.path || !name.startsWith(`${whereabouts.builtIn}/`));
  trust(whereabouts.home, found.path, own);
}

const trusting =
  (kind: Kind) =>
  (
    { name, revoke: revokes }: ParsedInputOf<'workflow.trust'>,
    whereabouts: SearchRoots,
  ): OutputOf<'workflow.trust'> => {
    const found = allShelved(kind, whereabouts).find((one) => one.scope === 'project' && one.name === name);
    const code = kind === 'workflows' ? 'unknown_workflow' : 'unknown_playbook';
    if (!found) throw new SurfError(code, `There is no "${name}" in ${join(whereabouts.folder, '.surf', kind)}.`);
    if (revokes) revoke(whereabouts.home, found.path);
    else trustFile(kind, found, whereabouts);
    return { name, path: found.path, trusted: !revokes };
  };

const viewOf = (name: string, whereabouts: SearchRoots) =>
  readPlaybook(findPlaybook(name, whereabouts), whereabouts).view;

export type LibraryCommand =
  | `workflow.${'list' | 'info' | 'validate' | 'schema' | 'trust'}`
  | `playbook.${'list' | 'show' | 'ops' | 'export' | 'import' | 'trust'}`;

/** The commands about definitions. They need no engine. */
export const library: {
  [Name in LibraryCommand]: (input: ParsedInputOf<Name>, whereabouts: SearchRoots) => OutputOf<Name>;
} = {
  'workflow.list': (_, whereabouts) => ({ workflows: listOf('workflows', whereabouts) }),
  'workflow.info': ({ workflow }, whereabouts) => describe(workflow, whereabouts),
  'workflow.validate': ({ workflow }, whereabouts) => ({ ...describe(workflow, whereabouts), valid: true }),
  'workflow.trust': trusting('workflows'),
  'workflow.schema': () => ({ ...jsonSchema() }),
  'playbook.list': (_, whereabouts) => ({ playbooks: listOf('playbooks', whereabouts) }),
  'playbook.trust': trusting('playbooks'),
  'playbook.show': ({ playbook }, whereabouts) => viewOf(playbook, whereabouts),
  'playbook.ops': ({ playbook }, whereabouts) => ({ ops: viewOf(playbook, whereabouts).ops }),

  'playbook.export'({ playbook, out, force }, whereabouts) {
    const view = viewOf(playbook, whereabouts);
    return { ...view, path: copyPlaybook(view.path, out, force) };
  },

  'playbook.import'({ folder, project, force }, whereabouts) {
    const found = playbookIn(folder);
    const { view, ownName = found.name } = readPlaybook(found, whereabouts);
    const name = /^\w[\w.-]*$/.test(ownName) ? ownName : found.name;
    const [nearest, user] = shelves('playbooks', whereabouts);
    const { scope, path } = project || nearest!.scope === 'user' ? nearest! : user!;
    const copy = { name, scope, path: copyPlaybook(found.path, join(path, name), force) };
    if (scope === 'project') trustFile('playbooks', copy, whereabouts);
    return { ...view, ...copy };
  },
};
