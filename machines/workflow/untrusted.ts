import { PIPED, type Json, type Node, type Program } from './plan.ts';
import { namesIn, placeholdersIn } from './template.ts';

/** A variable, and the template from which it gets its value. With none, the value comes from outside the workflow. */
type Binding = [name: string | undefined, template?: Json];

function bindingsOf(node: Node): Binding[] {
  if (node.kind === 'set') return Object.entries(node.values);
  if (node.kind === 'loop') return [[node.item, node.list ?? null]];
  return [[node.as], ...(node.kind === 'call' ? Object.entries(node.args) : [])];
}

/** The variables that may hold what a step gave, such as an answer or a page's text. Scopes are not told apart. */
function untrustedNames({ nodes }: Pick<Program, 'nodes'>): Set<string | undefined> {
  const bindings = nodes
    .flatMap(bindingsOf)
    .map(([name, from]) => ({ name, uses: from !== undefined && namesIn(from) }));
  const names = new Set<string | undefined>(['error', PIPED]);
  for (let known = 0; known < names.size;) {
    known = names.size;
    for (const { name, uses } of bindings) if (!uses || uses.some((used) => names.has(used))) names.add(name);
  }
  return names;
}

/**
 * The part of a path's template that names a folder before its first untrusted value: `out/` of `out/a-%{answer}.md`.
 * Undefined if the workflow's author and its caller have chosen the whole path.
 */
export function trustedFolderOf(template: string, program: Pick<Program, 'nodes'>): string | undefined {
  if (!template.includes('%{')) return undefined;
  const untrusted = untrustedNames(program);
  const first = placeholdersIn(template).find(({ reference }) => untrusted.has(reference?.name));
  return first && template.slice(0, template.indexOf(first.written)).replace(/[^/]*$/, '');
}
