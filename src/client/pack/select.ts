import { lstatSync, readdirSync, realpathSync, statSync, type Stats } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import glob from 'fast-glob';
import picomatch from 'picomatch';
import { causeOf, SurfError } from '../../base/errors.ts';
import { MAX_CONTEXT_FILES } from '../../base/limits.ts';
import { isSecretName, isSecretPath } from '../../base/secrets/names.ts';
import { filesOnDisk, GitListing, isWithin, repositoryOf } from './git-listing.ts';
import { excluder, globLikeNames, splitGlob, withLiteralNames } from './globs.ts';
import type { Refusals } from './refusals.ts';

/** `named`: by its own path. `hidden`: a folder holds it under a name that starts with a dot. */
type Found = 'named' | 'matched' | 'hidden';

export interface Selected {
  /** The path from the root, which the site is shown. */
  path: string;
  real: string;
  stats: Stats;
  found: Found;
  /** Why it is not sent unless it is allowed. */
  sensitive: 'secret_name' | 'gitignored' | null;
}

interface Match {
  file: string;
  found: Found;
  isIgnored: boolean;
}

const pathFrom = (root: string, file: string): string =>
  root !== '/' && file.startsWith(`${root}/`) ? file.slice(root.length + 1) : relative(root, file);

class Selection {
  private readonly realFolders = new Map<string, string>();

  constructor(
    private readonly root: string,
    private readonly project: string,
    private readonly listing: GitListing,
  ) {}

  /** The files that one glob matches. A path that exists is taken literally, even `app/[id]/page.tsx`. */
  matchesOf(given: string): Match[] {
    const file = resolve(this.root, given);
    const [folder, rest] = splitGlob(this.root, given);
    if (rest && lstatSync(file, { throwIfNoEntry: false }))
      return [{ file, found: 'named', isIgnored: this.listing.isIgnored(file) }];
    if (rest && !glob.isDynamicPattern(rest)) return [];
    // Braces may hold `..`, or folders that git ignores.
    const tasks = /\{[^}]*\//.test(rest) ? glob.generateTasks(rest).flatMap(({ positive }) => positive) : [rest];
    if (tasks.length > 1) return tasks.flatMap((pattern) => this.matchesOf(`${folder}/${pattern}`));

    const depth = rest === '' || rest.includes('**') ? Infinity : rest.split('/').length;
    const listed = this.matchAmong(this.listing.filesIn(folder, depth), folder, rest, false);
    // Ignored files count only for a glob that finds nothing else, and so must have meant them.
    return listed.length > 0 ? listed : this.matchAmong(filesOnDisk(folder, depth), folder, rest, true);
  }

  /** Resolves a match and rates its sensitivity. A link to a folder is dropped: its files are found where they are. */
  inspect({ file, found, isIgnored }: Match, refusals: Refusals): Selected | undefined {
    const path = pathFrom(this.root, file);
    const own = this.listing.stats.get(file) ?? lstatSync(file);
    const isLink = own.isSymbolicLink();
    const real = isLink ? realpathSync(file) : join(this.realFolder(dirname(file)), basename(file));
    if ((isLink || isWithin(this.project, file)) && !isWithin(this.project, real)) {
      refusals.add('symlink_escapes', path, `${path} leads out of the project, to ${real}.`);
      return undefined;
    }
    const stats = isLink ? statSync(real) : own;
    if (isLink && stats.isDirectory()) return undefined;
    if (this.hasSecretName(file) || (real !== file && this.hasSecretName(real)))
      return { path, real, stats, found, sensitive: 'secret_name' };
    const isPrivate = isIgnored || (isLink && this.listing.isIgnored(real));
    return { path, real, stats, found, sensitive: isPrivate ? 'gitignored' : null };
  }

  /** Filters files by a glob. With none it takes all in a repository, and elsewhere those that are not hidden. */
  private matchAmong(files: string[], folder: string, rest: string, isIgnored: boolean): Match[] {
    const paths = files.map((file) => pathFrom(folder, file));
    const dot = rest === '' && repositoryOf(folder) !== undefined;
    const isMatch = picomatch(withLiteralNames(rest || '**', globLikeNames(paths)), { dot, flags: 's' });
    return paths.flatMap((path, index) =>
      isMatch(path)
        ? { file: files[index]!, found: dot && /(^|\/)\./.test(path) ? 'hidden' : 'matched', isIgnored }
        : [],
    );
  }

  private hasSecretName(file: string): boolean {
    return isWithin(this.project, file) ? isSecretName(pathFrom(this.project, file)) : isSecretPath(file);
  }

  private realFolder(folder: string): string {
    if (!this.realFolders.has(folder)) this.realFolders.set(folder, realpathSync(folder));
    return this.realFolders.get(folder)!;
  }
}

const unreadable = (error: unknown, fallback: string): string =>
  `${(error as NodeJS.ErrnoException).path ?? fallback} cannot be read: ${causeOf(error)}.`;

function realRoot(folder: string): string {
  try {
    readdirSync(folder);
    return realpathSync(folder);
  } catch (error) {
    throw new SurfError('input_unreadable', unreadable(error, folder), { cause: error });
  }
}

/** The files that the globs name, each once: in the order of the globs, and by path within one. */
export function selectFiles(folder: string, globs: string[], refusals: Refusals): Selected[] {
  const root = realRoot(folder);
  const wanted = globs.filter((given) => !given.startsWith('!'));
  const exclusions = globs.filter((given) => given.startsWith('!')).map((given) => given.slice(1));
  if (wanted.length === 0)
    throw new SurfError('no_files_matched', '--files has only exclusions.', { hint: 'Add one such as: --files .' });
  const project = repositoryOf(root) ?? root;
  using listing = new GitListing(project);
  const selection = new Selection(root, project, listing);
  const attempt = <Value>(name: string, step: () => Value): Value | undefined => {
    try {
      return step();
    } catch (error) {
      if (error instanceof SurfError) throw error;
      refusals.add('input_unreadable', name, unreadable(error, name));
      return undefined;
    }
  };

  const found = wanted.map((given) => attempt(given, () => selection.matchesOf(given)));
  const names = globLikeNames(found.flatMap((matches = []) => matches.map(({ file }) => file)));
  const isExcluded = excluder(root, exclusions, names);
  const chosen = new Map<string, Match>();
  for (const [index, given] of wanted.entries()) {
    const matches = found[index]?.filter(({ file }) => !isExcluded(pathFrom(root, file)));
    const besides = exclusions.length > 0 ? ' that is not excluded' : '';
    if (matches?.length === 0)
      refusals.add('no_files_matched', given, `${given} matches no file in ${root}${besides}.`);
    for (const match of matches?.toSorted((one, other) => (one.file < other.file ? -1 : 1)) ?? [])
      if (!chosen.has(match.file) || match.found === 'named') chosen.set(match.file, match);
    if (chosen.size > MAX_CONTEXT_FILES)
      throw new SurfError('context_too_large', `With ${given} there are more than ${MAX_CONTEXT_FILES} files.`);
  }
  for (const path of [...listing.unreadable].map((closed) => pathFrom(root, closed)))
    if (!isExcluded(path)) refusals.add('input_unreadable', path, `${path} cannot be read: permission is denied.`);
  return [...chosen.values()].flatMap(
    (match) => attempt(pathFrom(root, match.file), () => selection.inspect(match, refusals)) ?? [],
  );
}
