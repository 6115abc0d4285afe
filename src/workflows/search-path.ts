import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { SurfError } from '../base/errors.ts';
import { shellQuote } from '../base/shell-quote.ts';
import type { Credential } from '../contract/protocol.ts';
import { isLimited, isWithin, outOfScope } from '../home/access/scope.ts';
import { stepCommandNamed } from './step-commands.ts';
import { trustIn } from './trust.ts';

export type LibraryKind = 'workflows' | 'playbooks';

export interface SearchRoots {
  /** The caller's folder. */
  folder: string;
  home: string;
  /** The package's own `workflows`. */
  builtIn: string;
  /** That of a caller whose scope may keep it from the host's files. */
  credential?: Credential;
  /** Told of a project's file that was passed over because it is not trusted. */
  warn?: (message: string) => void;
  /** The file that the user is about to trust. */
  trusting?: string;
}

export interface LibraryFile {
  name: string;
  scope: 'project' | 'user' | 'built-in';
  path: string;
}

const EXTENSIONS = ['.json', '.jsonc', '.yaml', '.yml'];

const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

export function searchFolders(kind: LibraryKind, { folder, home, builtIn, credential }: SearchRoots) {
  const project = resolve(folder, '.surf', kind);
  const user = join(home, kind);
  const isClosed = isLimited(credential) && !isWithin(credential.folder, project);
  return [
    ...(isClosed || real(project) === real(user) ? [] : [{ scope: 'project', path: project } as const]),
    { scope: 'user', path: user } as const,
    { scope: 'built-in', path: kind === 'workflows' ? builtIn : join(builtIn, kind) } as const,
  ];
}

/** Returns the path, if the caller may read it. Anyone may read the home's and the built-in workflows. */
export function readable(path: string, roots: SearchRoots): string {
  const { credential, home, builtIn } = roots;
  if (!isLimited(credential)) return path;
  const open = [credential.folder, builtIn, join(home, 'workflows'), join(home, 'playbooks')];
  if (open.some((folder) => isWithin(folder, path))) return path;
  throw outOfScope(credential, "A path on the engine's machine");
}

export const isFile = (path: string): boolean => existsSync(path) && !statSync(path).isDirectory();

/** A playbook's own file, in its folder. */
export const playbookFile = (folder: string): string | undefined =>
  EXTENSIONS.map((extension) => join(folder, `playbook${extension}`)).find(isFile);

/** Every workflow or playbook in the search folders, the project's first. */
export function allLibraryFiles(kind: LibraryKind, roots: SearchRoots): LibraryFile[] {
  return searchFolders(kind, roots).flatMap(({ scope, path: folder }) =>
    (existsSync(folder) && !isFile(folder) ? readdirSync(folder).toSorted() : []).flatMap((entry) => {
      const name = kind === 'playbooks' ? entry : /^(?!\.)(.+)(?<!\.schema)\.(jsonc?|ya?ml)$/.exec(entry)?.[1];
      const path = kind === 'playbooks' ? playbookFile(join(folder, entry)) : join(folder, entry);
      return name && path && !name.startsWith('.') ? { name, scope, path } : [];
    }),
  );
}

/** Whether `surf do NAME` would otherwise be a command, a pipe, a definition or a file. */
function shadowsOtherMeaning(name: string): boolean {
  const [first = '', second] = name.trim().split(/\s+/);
  if (stepCommandNamed(first) ?? stepCommandNamed(`${first} ${second}`)) return true;
  return /^\s*(\{|(sleep|approve|input|fail)\s)|\||\.(jsonc?|ya?ml)$/i.test(name);
}

/** A project's file that would take the place of something else, and that the user has not trusted as it is. */
interface Blocked extends LibraryFile {
  hasChanged: boolean;
  /** Why it is not used, and what to do. */
  reason: string;
}

const firstOfEachName = (some: LibraryFile[]): LibraryFile[] =>
  some.filter((one) => some.find(({ name }) => name === one.name) === one);

/** Splits the files into the usable and the blocked. Of usable files with one name, the first hides the rest. */
export function partitionByTrust(kind: LibraryKind, roots: SearchRoots): { usable: LibraryFile[]; blocked: Blocked[] } {
  const all = allLibraryFiles(kind, roots);
  const blocked = firstOfEachName(all).flatMap((one): Blocked | [] => {
    const { name, scope, path } = one;
    const hidesAnother = all.some((other) => other.name === name && other.scope !== 'project');
    if (scope !== 'project' || !(hidesAnother || (kind === 'workflows' && shadowsOtherMeaning(name)))) return [];
    const trust = trustIn(roots.home, path);
    if (trust === 'trusted' || path === roots.trusting) return [];
    const hasChanged = trust === 'changed';
    const why = hasChanged
      ? ', or a file that it calls, has changed since you trusted it'
      : ' is not trusted, so it is not used';
    const command = `surf ${kind === 'workflows' ? 'workflow' : 'playbook'}.trust ${shellQuote(name)}`;
    return { ...one, hasChanged, reason: `${path}${why}. Read it, and to use it run: ${command}` };
  });
  const isBlocked = ({ name, scope }: LibraryFile): boolean =>
    scope === 'project' && blocked.some((one) => one.name === name);
  return { usable: firstOfEachName(all.filter((one) => !isBlocked(one))), blocked };
}

export const usableFiles = (kind: LibraryKind, roots: SearchRoots): LibraryFile[] =>
  partitionByTrust(kind, roots).usable;

/** The first usable match. A trusted file that has changed is an error, so that nothing runs in its place. */
export function findLibraryFile(
  kind: LibraryKind,
  roots: SearchRoots,
  matches: (one: LibraryFile) => boolean,
): LibraryFile | undefined {
  const { usable, blocked } = partitionByTrust(kind, roots);
  const untrusted = blocked.find(matches);
  if (untrusted?.hasChanged) throw new SurfError('not_trusted', untrusted.reason);
  if (untrusted) roots.warn?.(untrusted.reason);
  return usable.find(matches);
}

/** Finds a workflow by its name in the search folders, or else as a path relative to `from`. */
export function findWorkflow(given: string, roots: SearchRoots, from = roots.folder): LibraryFile | undefined {
  const named = findLibraryFile(
    'workflows',
    roots,
    ({ name, path }) =>
      name === given || (!given.includes('/') && path.endsWith(`/${given}`) && !isFile(resolve(from, given))),
  );
  const isPath =
    /^\S*(\/|\.(jsonc?|ya?ml)$)/i.test(given) || (/\.(jsonc?|ya?ml)$/i.test(given) && isFile(resolve(from, given)));
  const name = given.replace(/^.*\/|\.(jsonc?|ya?ml)$/gi, '');
  return named ?? (isPath ? { name, scope: 'project', path: readable(resolve(from, given), roots) } : undefined);
}
