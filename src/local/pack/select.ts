import { lstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, normalize, relative, resolve } from 'node:path';
import glob from 'fast-glob';
import picomatch from 'picomatch';
import { causeOf, SurfError } from '../../contract/errors.ts';
import { MAX_CONTEXT_FILES } from '../../contract/limits.ts';
import { isSecretName } from '../../contract/secrets.ts';
import { gitignoreFrom, repositoryOf } from './gitignore.ts';
import type { Refusals } from './refusals.ts';

export interface Selected {
  /** From the root, as the site is told it. */
  path: string;
  real: string;
  /** Why it needed `--allow-sensitive`. */
  sensitive: 'secret_name' | 'gitignored' | null;
}

interface Match {
  file: string;
  isLink: boolean;
  isIgnored: boolean;
}

const isWithin = (folder: string, path: string): boolean => path.startsWith(folder === '/' ? '/' : `${folder}/`);
const pathFrom = (root: string, file: string): string =>
  root !== '/' && isWithin(root, file) ? file.slice(root.length + 1) : relative(root, file);

/** One with no slash applies at any depth, and a folder's takes in all that is under it. */
function excluder(root: string, exclusions: string[]): (file: string) => boolean {
  if (exclusions.length === 0) return () => false;
  const patterns = exclusions
    .map((given) => (isAbsolute(given) ? relative(root, given) : normalize(given)).replace(/\/$/, '') || '.')
    .flatMap((pattern) => [pattern, glob.escapePath(pattern)])
    .map((pattern) => (pattern.includes('/') ? pattern : `**/${pattern}`));
  const isMatch = picomatch([...patterns, ...patterns.map((pattern) => `${pattern}/**`)], { dot: true });
  return (file) => {
    const path = pathFrom(root, file);
    return isMatch(path) || (path.startsWith('../') && isMatch(path.replace(/^(\.\.\/)+/, '')));
  };
}

/** A path that exists is meant as it stands, though it look like a glob, as `app/[id]/page.tsx` does. */
function asPattern(root: string, given: string): string {
  const path = resolve(root, given);
  if (!lstatSync(path, { throwIfNoEntry: false })) return given;
  const pattern = glob.convertPathToPattern(path);
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(pattern, '**') : pattern;
}

class Selection {
  private readonly project: string;
  private readonly isIgnored: ReturnType<typeof gitignoreFrom>;
  private readonly realFolders = new Map<string, string>();

  constructor(
    private readonly root: string,
    private readonly isExcluded: (file: string) => boolean,
  ) {
    this.project = repositoryOf(root) ?? root;
    this.isIgnored = gitignoreFrom(this.project);
  }

  /** Ignored files count only for a pattern that finds nothing else, and so must have meant them. */
  matchesOf(given: string): Match[] {
    const pattern = asPattern(this.root, given);
    const tracked = this.walk(pattern, true).filter(({ isIgnored }) => !isIgnored);
    return tracked.length > 0 ? tracked : this.walk(pattern, false);
  }

  /** Undefined for a link to a folder, whose files are found where they really are. */
  vet({ file, isLink, isIgnored }: Match, refusals: Refusals): Selected | undefined {
    const path = pathFrom(this.root, file);
    const real = isLink ? realpathSync(file) : join(this.realFolder(dirname(file)), basename(file));
    if ((isLink || isWithin(this.project, file)) && !isWithin(this.project, `${real}/`)) {
      refusals.add('symlink_escapes', path, `${path} leads out of the project, to ${real}.`);
      return undefined;
    }
    if (isLink && statSync(real).isDirectory()) return undefined;
    if (isSecretName(file) || isSecretName(real)) return { path, real, sensitive: 'secret_name' };
    return { path, real, sensitive: isIgnored || (real !== file && this.isIgnored(real)) ? 'gitignored' : null };
  }

  private realFolder(folder: string): string {
    if (!this.realFolders.has(folder)) this.realFolders.set(folder, realpathSync(folder));
    return this.realFolders.get(folder)!;
  }

  private walk(pattern: string, skipsIgnored: boolean): Match[] {
    const isPruned = (folder: string): boolean =>
      this.isExcluded(folder) || (skipsIgnored && folder !== this.project && this.isIgnored(folder, true));
    const list = (folder: string) => (isPruned(resolve(folder)) ? [] : readdirSync(folder, { withFileTypes: true }));
    const options = {
      cwd: this.root,
      onlyFiles: false,
      followSymbolicLinks: false,
      fs: { readdirSync: list as never },
    };
    return glob.sync(pattern, { ...options, objectMode: true }).flatMap(({ path, dirent }) => {
      const file = resolve(this.root, path);
      if (dirent.isDirectory() || this.isExcluded(file)) return [];
      return { file, isLink: dirent.isSymbolicLink(), isIgnored: this.isIgnored(file) };
    });
  }
}

const unreadable = (error: unknown, fallback: string): string =>
  `${(error as NodeJS.ErrnoException).path ?? fallback} cannot be read: ${causeOf(error)}.`;

function realRoot(folder: string): string {
  try {
    readdirSync(folder);
    return realpathSync(folder);
  } catch (error) {
    throw new SurfError('input_unreadable', unreadable(error, folder));
  }
}

/** The files that the globs name, each once: in the order of the globs, and by path within one. */
export function selectFiles(folder: string, globs: string[], refusals: Refusals): Selected[] {
  const root = realRoot(folder);
  const wanted = globs.filter((given) => !given.startsWith('!'));
  const exclusions = globs.filter((given) => given.startsWith('!')).map((given) => given.slice(1));
  if (wanted.length === 0)
    throw new SurfError('no_files_matched', '--files has only exclusions.', { hint: 'Add one such as: --files .' });
  const selection = new Selection(root, excluder(root, exclusions));
  const selected = new Map<string, Selected | undefined>();
  const attempt = <Value>(name: string, step: () => Value): Value | undefined => {
    try {
      return step();
    } catch (error) {
      refusals.add('input_unreadable', name, unreadable(error, name));
      return undefined;
    }
  };

  for (const given of wanted) {
    const matches = attempt(given, () => selection.matchesOf(given));
    const besides = exclusions.length > 0 ? ' that is not excluded' : '';
    if (matches?.length === 0)
      refusals.add('no_files_matched', given, `${given} matches no file in ${root}${besides}.`);
    for (const match of matches?.toSorted((one, other) => (one.file < other.file ? -1 : 1)) ?? []) {
      const vet = () => selection.vet(match, refusals);
      if (!selected.has(match.file)) selected.set(match.file, attempt(pathFrom(root, match.file), vet));
    }
    if (selected.size > MAX_CONTEXT_FILES)
      throw new SurfError('context_too_large', `With ${given} there are more than ${MAX_CONTEXT_FILES} files.`);
  }
  return [...selected.values()].filter((file) => file !== undefined);
}
