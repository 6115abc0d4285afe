import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdtempSync, realpathSync, rmSync, type Stats } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import glob from 'fast-glob';
import { SurfError } from '../../base/errors.ts';
import { findProgram } from '../../home/programs.ts';
import { HOOK_VARIABLES } from '../git/repository.ts';

export const isWithin = (folder: string, path: string): boolean => `${path}/`.startsWith(join(folder, '/'));

export function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return folder === dirname(folder) ? undefined : repositoryOf(dirname(folder));
}

/** Every file and link under a folder, ignored or not, down to `depth` levels. */
export function filesOnDisk(folder: string, depth: number): string[] {
  const options = { cwd: folder, deep: depth, dot: true, ignore: ['**/.git'], onlyFiles: false, markDirectories: true };
  const paths = glob.sync('**', { ...options, followSymbolicLinks: false });
  return paths.filter((path) => !path.endsWith('/')).map((path) => join(folder, path));
}

const cannotList = (folder: string, why: string, hint: string): SurfError =>
  new SurfError('input_unreadable', `Git cannot say which files in ${folder} it ignores: ${why}`, { hint });

/** Asks git which files are ignored. Outside a repository an empty one stands in, so that `.gitignore` files still count. */
export class GitListing {
  /** Folders that git was not allowed to open. */
  readonly unreadable = new Set<string>();
  /** The stats of each file that git has listed, kept to save a second call. A link's are its own. */
  readonly stats = new Map<string, Stats>();
  private readonly git = findProgram('git');
  private emptyRepository?: string;

  constructor(private readonly project: string) {}

  /** The files under a folder that are tracked or not ignored, down to `depth` levels. Submodules are entered. */
  filesIn(folder: string, depth: number): string[] {
    if (!this.git) return this.withoutGit(folder, filesOnDisk(folder, depth));
    const real = realpathSync(folder);
    const above = relative(this.topOf(real), real).split('/').filter(Boolean).length;
    const tooDeep = depth === Infinity ? [] : [`--exclude=/${'*/'.repeat(above + depth)}`];
    return this.lsFiles(folder, ['--cached', ...tooDeep]).flatMap((path) => {
      const file = join(folder, path.replace(/\/$/, ''));
      const stats = lstatSync(file, { throwIfNoEntry: false });
      if (stats) this.stats.set(file, stats);
      // The index still has a file that was deleted, and a submodule that was never checked out.
      if (!stats?.isDirectory()) return stats ? file : [];
      return file !== folder && existsSync(join(file, '.git')) ? this.filesIn(file, depth) : [];
    });
  }

  isIgnored(file: string): boolean {
    if (!this.git) return this.withoutGit(dirname(file), [file]).length === 0;
    return this.lsFiles(dirname(file), ['--ignored', '--', basename(file)]).length > 0;
  }

  [Symbol.dispose](): void {
    if (this.emptyRepository) rmSync(this.emptyRepository, { recursive: true, force: true });
  }

  private topOf(folder: string): string {
    return repositoryOf(folder) ?? (isWithin(this.project, folder) ? this.project : folder);
  }

  /** Returns the files if git, which is missing, would have no rules to apply to them. Otherwise it throws. */
  private withoutGit(folder: string, files: string[]): string[] {
    const top = this.topOf(folder);
    const ruleFiles = [join(top, '.git'), join(top, '.gitignore'), join(folder, '.gitignore')];
    if (ruleFiles.some((path) => existsSync(path)) || files.some((file) => basename(file) === '.gitignore'))
      throw cannotList(folder, 'it is not on PATH.', 'Install git, then run the command again.');
    return files;
  }

  private lsFiles(folder: string, args: string[]): string[] {
    const real = realpathSync(folder);
    const top = this.topOf(real);
    const env = { ...process.env, ...HOOK_VARIABLES, LC_ALL: 'C' };
    const isRepository = existsSync(join(top, '.git'));
    if (!isRepository && !this.emptyRepository) {
      this.emptyRepository = mkdtempSync(join(tmpdir(), 'surf-git-'));
      execFileSync(this.git!, ['init', '--quiet', '--bare', '--template=', this.emptyRepository], {
        env,
        stdio: 'ignore',
      });
    }
    const repository = isRepository ? [] : [`--git-dir=${this.emptyRepository}`, `--work-tree=${top}`];
    // A repository's configuration may name a program as its file monitor.
    const options = [...repository, '--literal-pathspecs', '-c', 'core.fsmonitor=false'];
    const command = [...options, 'ls-files', '-z', '--others', '--exclude-standard', ...args];
    const ran = spawnSync(this.git!, command, { cwd: real, env, encoding: 'utf8', maxBuffer: Infinity });
    if (ran.error) throw Object.assign(ran.error, { path: folder });
    if (ran.status !== 0) throw cannotList(folder, ran.stderr.trim(), 'See that `git status` works in that folder.');
    for (const [, path] of ran.stderr.matchAll(/could not open directory '(.*)\/'/g))
      this.unreadable.add(join(top, path!));
    return [...new Set(ran.stdout.split('\0').slice(0, -1))];
  }
}
