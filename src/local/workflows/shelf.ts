import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';

export interface Whereabouts {
  /** The caller's folder. */
  folder: string;
  home: string;
  /** The package's own `workflows`. */
  builtIn: string;
}

export interface Shelved {
  name: string;
  scope: 'project' | 'user' | 'built-in';
  path: string;
}

const EXTENSIONS = ['.json', '.jsonc', '.yaml', '.yml'];

export function shelves(kind: 'workflows' | 'playbooks', { folder, home, builtIn }: Whereabouts) {
  const project = resolve(folder, '.surf', kind);
  const user = join(home, kind);
  return [
    ...(project === user ? [] : [{ scope: 'project', path: project } as const]),
    { scope: 'user', path: user } as const,
    { scope: 'built-in', path: kind === 'workflows' ? builtIn : join(builtIn, kind) } as const,
  ];
}

export const isFile = (path: string): boolean => existsSync(path) && !statSync(path).isDirectory();

/** A playbook's own file, in its folder. */
export const playbookFile = (folder: string): string | undefined =>
  EXTENSIONS.map((extension) => join(folder, `playbook${extension}`)).find(isFile);

/** In the order of resolution: of those with one name, the first hides the rest. */
export function shelved(kind: 'workflows' | 'playbooks', whereabouts: Whereabouts): Shelved[] {
  const all = shelves(kind, whereabouts).flatMap(({ scope, path: shelf }) =>
    (existsSync(shelf) && !isFile(shelf) ? readdirSync(shelf).toSorted() : []).flatMap((entry) => {
      const name = kind === 'playbooks' ? entry : /^(?!\.)(.+)(?<!\.schema)\.(jsonc?|ya?ml)$/.exec(entry)?.[1];
      const path = kind === 'playbooks' ? playbookFile(join(shelf, entry)) : join(shelf, entry);
      return name && path && !name.startsWith('.') ? { name, scope, path } : [];
    }),
  );
  return all.filter((one) => all.find(({ name }) => name === one.name) === one);
}

/** A name on a shelf, or else a file, from `from`. */
export function findWorkflow(given: string, whereabouts: Whereabouts, from = whereabouts.folder): Shelved | undefined {
  const named = shelved('workflows', whereabouts).find(
    ({ name, path }) =>
      name === given || (!given.includes('/') && path.endsWith(`/${given}`) && !isFile(resolve(from, given))),
  );
  const isPath =
    /^\S*(\/|\.(jsonc?|ya?ml)$)/i.test(given) || (/\.(jsonc?|ya?ml)$/i.test(given) && isFile(resolve(from, given)));
  const name = given.replace(/^.*\/|\.(jsonc?|ya?ml)$/gi, '');
  return named ?? (isPath ? { name, scope: 'project', path: resolve(from, given) } : undefined);
}
