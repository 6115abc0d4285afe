import { join } from 'node:path';
import { isObject } from '../../../machines/workflow/plan.ts';
import { messageOf, SurfError } from '../../contract/errors.ts';
import type { OutputOf, ParsedInputOf } from '../../contract/index.ts';
import type { Described } from '../../contract/workflows/library.ts';
import { compile } from './compile.ts';
import { findPlaybook } from './operation.ts';
import { argumentViews, outline } from './outline.ts';
import { copyPlaybook, playbookIn, readPlaybook } from './playbooks.ts';
import { jsonSchema } from './schema.ts';
import { findWorkflow, shelved, shelves, type Shelved, type Whereabouts } from './shelf.ts';
import { readSource, suggestion } from './source.ts';

export function unknownWorkflow(name: string, whereabouts: Whereabouts, others: string[] = []): SurfError {
  const known = [...shelved('workflows', whereabouts).map((one) => one.name), ...others];
  const hint = suggestion(name, known, 'List them: surf workflow.list');
  return new SurfError('unknown_workflow', `There is no workflow ${others.length > 0 ? 'or command ' : ''}"${name}".`, {
    hint,
  });
}

function describe(given: string, whereabouts: Whereabouts): Described {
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

const viewOf = (name: string, whereabouts: Whereabouts) =>
  readPlaybook(findPlaybook(name, whereabouts), whereabouts).view;

export type LibraryCommand =
  `workflow.${'list' | 'info' | 'validate' | 'schema'}` | `playbook.${'list' | 'show' | 'ops' | 'export' | 'import'}`;

/** The commands that only look at definitions. They need no engine. */
export const library: {
  [Name in LibraryCommand]: (input: ParsedInputOf<Name>, whereabouts: Whereabouts) => OutputOf<Name>;
} = {
  'workflow.list': (_, whereabouts) => ({ workflows: shelved('workflows', whereabouts).map(listed) }),
  'workflow.info': ({ workflow }, whereabouts) => describe(workflow, whereabouts),
  'workflow.validate': ({ workflow }, whereabouts) => ({ ...describe(workflow, whereabouts), valid: true }),
  'workflow.schema': () => ({ ...jsonSchema() }),
  'playbook.list': (_, whereabouts) => ({ playbooks: shelved('playbooks', whereabouts).map(listed) }),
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
    return { ...view, name, scope, path: copyPlaybook(found.path, join(path, name), force) };
  },
};
