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
  allLibraryFiles,
  findWorkflow,
  readable,
  partitionByTrust,
  searchFolders,
  usableFiles,
  type LibraryFile,
  type LibraryKind,
  type SearchRoots,
} from './search-path.ts';
import { parseSource, readSource, suggestion } from './source.ts';
import { fromSurfCli } from './surf-cli-playbook.ts';
import { revoke, trust } from './trust.ts';

export function unknownWorkflow(name: string, roots: SearchRoots, others: string[] = []): SurfError {
  const known = [...usableFiles('workflows', roots).map((one) => one.name), ...others];
  const hint = suggestion(name, known, 'List them: surf workflow.list');
  const what = others.length > 0 ? 'workflow or command' : 'workflow';
  return new SurfError('unknown_workflow', `There is no ${what} "${name}".`, { hint });
}

function describe(given: string, roots: SearchRoots): WorkflowView {
  const found =
    given === '-'
      ? ({ name: 'stdin', scope: 'project', path: readable(given, roots) } as const)
      : findWorkflow(given, roots);
  if (!found) throw unknownWorkflow(given, roots);
  const { program, definition } = compile(readSource(found.path), found.name, roots);
  const { description = '', args } = definition;
  return { ...found, description, args: argumentViews(args), steps: outline(program) };
}

function listEntryOf(found: LibraryFile) {
  try {
    const { value } = readSource(found.path);
    const { description, name } = isObject(value) ? value : ({} as Record<string, unknown>);
    return { ...found, description: [description, name, ''].find((words) => typeof words === 'string')! };
  } catch (error) {
    return { ...found, description: '', flaw: messageOf(error) };
  }
}

function listOf(kind: LibraryKind, roots: SearchRoots) {
  const { usable, blocked } = partitionByTrust(kind, roots);
  const untrusted = blocked.map(({ name, scope, path, reason: flaw }) => ({
    name,
    scope,
    path,
    description: '',
    flaw,
  }));
  return [...usable.map(listEntryOf), ...untrusted];
}

/** Trusts a project's file as it is now, with the files that it calls. */
export function trustFile(kind: LibraryKind, found: LibraryFile, roots: SearchRoots): void {
  // The file is read as if it were trusted already, since one of a playbook's operations may use another.
  const asIfTrusted = { ...roots, trusting: found.path };
  const { sources } =
    kind === 'playbooks' ? readPlaybook(found, asIfTrusted) : compile(readSource(found.path), found.name, asIfTrusted);
  // Built-in files are left out, since they change with each release.
  const own = sources.filter(({ name }) => name === found.path || !name.startsWith(`${roots.builtIn}/`));
  trust(roots.home, found.path, own);
}

const trustCommandFor =
  (kind: LibraryKind) =>
  ({ name, revoke: revokes }: ParsedInputOf<'workflow.trust'>, roots: SearchRoots): OutputOf<'workflow.trust'> => {
    const found = allLibraryFiles(kind, roots).find((one) => one.scope === 'project' && one.name === name);
    const code = kind === 'workflows' ? 'unknown_workflow' : 'unknown_playbook';
    if (!found) throw new SurfError(code, `There is no "${name}" in ${join(roots.folder, '.surf', kind)}.`);
    if (revokes) revoke(roots.home, found.path);
    else trustFile(kind, found, roots);
    return { name, path: found.path, trusted: !revokes };
  };

/** The folder in which a playbook is saved: the user's, or else the project's. */
export function ownFolderOf(project: boolean, roots: SearchRoots) {
  const [nearest, user] = searchFolders('playbooks', roots);
  return project || nearest!.scope === 'user' ? nearest! : user!;
}

const viewOf = (name: string, roots: SearchRoots) => readPlaybook(findPlaybook(name, roots), roots).view;

export type LibraryCommand =
  | `workflow.${'list' | 'info' | 'validate' | 'schema' | 'trust'}`
  | `playbook.${'list' | 'show' | 'ops' | 'export' | 'import' | 'trust'}`;

/** The handlers of the commands that list, show and trust workflows and playbooks. They need no engine. */
export const library: {
  [Name in LibraryCommand]: (input: ParsedInputOf<Name>, roots: SearchRoots) => OutputOf<Name>;
} = {
  'workflow.list': (_, roots) => ({ workflows: listOf('workflows', roots) }),
  'workflow.info': ({ workflow }, roots) => describe(workflow, roots),
  'workflow.validate': ({ workflow }, roots) => ({ ...describe(workflow, roots), valid: true }),
  'workflow.trust': trustCommandFor('workflows'),
  'workflow.schema': () => ({ ...jsonSchema() }),
  'playbook.list': (_, roots) => ({ playbooks: listOf('playbooks', roots) }),
  'playbook.trust': trustCommandFor('playbooks'),
  'playbook.show': ({ playbook }, roots) => viewOf(playbook, roots),
  'playbook.ops': ({ playbook }, roots) => ({ ops: viewOf(playbook, roots).ops }),

  'playbook.export'({ playbook, out, force }, roots) {
    const view = viewOf(playbook, roots);
    return { ...view, path: copyPlaybook(view.path, out, force) };
  },

  'playbook.import'({ folder, project, force }, roots) {
    const found = playbookIn(folder);
    const given = readSource(found.path);
    const converted = fromSurfCli(given, (text) => roots.warn?.(text));
    const source = converted
      ? parseSource(`${found.path}, as converted`, `${JSON.stringify(converted, null, 2)}\n`)
      : given;
    const { view, ownName = found.name } = readPlaybook(found, roots, source);
    const name = /^\w[\w.-]*$/.test(ownName) ? ownName : found.name;
    const { scope, path } = ownFolderOf(project, roots);
    const content = converted && Buffer.from(source.text);
    const copy = { name, scope, path: copyPlaybook(found.path, join(path, name), force, content) };
    if (scope === 'project') trustFile('playbooks', copy, roots);
    return { ...view, ...copy };
  },
};
