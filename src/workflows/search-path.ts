import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { SurfError } from '../base/errors.ts';
import { shellWord } from '../base/shell-quote.ts';
import { toolNamed } from './catalog.ts';
import { trustIn } from './trust.ts';

export type Kind = 'workflows' | 'playbooks';

export interface SearchRoots {
  /** The caller's folder. */
  folder: string;
  home: string;
  /** The package's own `workflows`. */
  builtIn: string;
  /** Told of a project's file that was passed over because it is not trusted. */
  warn?: (message: string) => void;
  /** The file that the user is about to trust. */
  trusting?: string;
}

export interface Shelved {
  name: string;
  scope: 'project' | 'user' | 'built-in';
  path: string;
}

const EXTENSIONS = ['.json', '.jsonc', '.yaml', '.yml'];

const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

export function shelves(kind: Kind, { folder, home, builtIn }: SearchRoots) {
  const project = resolve(folder, '.surf', kind);
  const user = join(home, kind);
  return [
    ...(real(project) === real(user) ? [] : [{ scope: 'project', path: project } as const]),
    { scope: 'user', path: user } as const,
    { scope: 'built-in', path: kind === 'workflows' ? builtIn : join(builtIn, kind) } as const,
  ];
}

export const isFile = (path: string): boolean => existsSync(path) && !statSync(path).isDirectory();

/** A playbook's own file, in its folder. */
export const playbookFile = (folder: string): string | undefined =>
  EXTENSIONS.map((extension) => join(folder, `playbook${extension}`)).find(isFile);

/** Everything on the shelves, the project's first. */
export function allShelved(kind: Kind, whereabouts: SearchRoots): Shelved[] {
  return shelves(kind, whereabouts).flatMap(({ scope, path: shelf }) =>
    (existsSync(shelf) && !isFile(shelf) ? readdirSync(shelf).toSorted() : []).flatMap((entry) => {
      const name = kind === 'playbooks' ? entry : /^(?!\.)(.+)(?<!\.schema)\.(jsonc?|ya?ml)$/.exec(entry)?.[1];
      const path = kind === 'playbooks' ? playbookFile(join(shelf, entry)) : join(shelf, entry);
      return name && path && !name.startsWith('.') ? { name, scope, path } : [];
    }),
  );
}

/** Whether `surf do NAME` would otherwise be a command, a pipe, a definition or a file. */
function meansOtherwise(name: string): boolean {
  const [first = '', second] = name.trim().split(/\s+/);
  if (toolNamed(first) ?? toolNamed(`${first} ${second}`)) return true;
  return /^\s*(\{|(sleep|approve|input|fail)\s)|\||\.(jsonc?|ya?ml)$/i.test(name);
}

/** A project's file that would take the place of something else, and that the user has not trusted as it is. */
interface Blocked extends Shelved {
  hasChanged: boolean;
  /** Why it is not used, and what to do. */
  reason: string;
}

const firstOfEachName = (some: Shelved[]): Shelved[] =>
  some.filter((one) => some.find(({ name }) => name === one.name) === one);

/** What can be used, in the order of resolution: of those with one name, the first hides the rest. And what is blocked. */
export function survey(kind: Kind, whereabouts: SearchRoots): { usable: Shelved[]; blocked: Blocked[] } {
  const all = allShelved(kind, whereabouts);
  const blocked = firstOfEachName(all).flatMap((one): Blocked | [] => {
    const { name, scope, path } = one;
    const hidesAnother = all.some((other) => other.name === name && other.scope !== 'project');
    if (scope !== 'project' || !(hidesAnother || (kind === 'workflows' && meansOtherwise(name)))) return [];
    const trust = trustIn(whereabouts.home, path);
    if (trust === 'trusted' || path === whereabouts.trusting) return [];
    const hasChanged = trust === 'changed';
    const why = hasChanged
      ? ', or a file that it calls, has changed since you trusted it'
      : ' is not trusted, so it is not used';
    const command = `surf ${kind === 'workflows' ? 'workflow' : 'playbook'}.trust ${shellWord(name)}`;
    return { ...one, hasChanged, reason: `${path}${why}. Read it, and to use it run: ${command}` };
  });
  const isBlocked = ({ name, scope }: Shelved): boolean =>
    scope === 'project' && blocked.some((one) => one.name === name);
  return { usable: firstOfEachName(all.filter((one) => !isBlocked(one))), blocked };
}

export const shelved = (kind: Kind, whereabouts: SearchRoots): Shelved[] => survey(kind, whereabouts).usable;

/** The first that `isMeant` takes. Whoever has trusted a file means that one, so nothing runs in its place. */
export function findShelved(
  kind: Kind,
  whereabouts: SearchRoots,
  isMeant: (one: Shelved) => boolean,
): Shelved | undefined {
  const { usable, blocked } = survey(kind, whereabouts);
  const passedOver = blocked.find(isMeant);
  if (passedOver?.hasChanged) throw new SurfError('not_trusted', passedOver.reason);
  if (passedOver) whereabouts.warn?.(passedOver.reason);
  return usable.find(isMeant);
}

/** A name on a shelf, or else a file, from `from`. */
export function findWorkflow(given: string, whereabouts: SearchRoots, from = whereabouts.folder): Shelved | undefined {
  const named = findShelved(
    'workflows',
    whereabouts,
    ({ name, path }) =>
      name === given || (!given.includes('/') && path.endsWith(`/${given}`) && !isFile(resolve(from, given))),
  );
  const isPath =
    /^\S*(\/|\.(jsonc?|ya?ml)$)/i.test(given) || (/\.(jsonc?|ya?ml)$/i.test(given) && isFile(resolve(from, given)));
  const name = given.replace(/^.*\/|\.(jsonc?|ya?ml)$/gi, '');
  return named ?? (isPath ? { name, scope: 'project', path: resolve(from, given) } : undefined);
}
