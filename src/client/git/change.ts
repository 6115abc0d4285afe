import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { misuse, SurfError } from '../../base/errors.ts';
import { MAX_CONTEXT_BYTES, MAX_CONTEXT_FILES } from '../../base/limits.ts';
import type { ContextOptions } from '../../contract/rounds/context.ts';
import { pathsInHeader, unquotePath, type GitOptions, type Repository } from './repository.ts';

/** One file of a change. Paths start at the top of the repository. */
export interface ChangedFile {
  path: string;
  /** Its name before the change. */
  oldPath: string;
  patch: Buffer;
  isBinary: boolean;
  /** Reads the file as the change leaves it, if that says more than its patch: it is an edited, regular file. */
  readWhole?: () => Buffer;
}

export interface Change {
  /** What is compared, in words. */
  title: string;
  files: ChangedFile[];
}

/** A patch in git's own format, whatever the user's settings say. */
const DIFF = `-c core.bigFileThreshold=${MAX_CONTEXT_BYTES} diff --no-ext-diff --no-textconv --no-color --src-prefix=a/
  --dst-prefix=b/ --submodule=short --unified=3 --find-renames -O/dev/null`.split(/\s+/);

function commitNamed(repository: Repository, name: string): string {
  const id = repository.lineIfAny(['rev-parse', '--verify', '--end-of-options', `${name}^{commit}`]);
  if (id) return id;
  throw new SurfError('bad_usage', `--diff: ${repository.top} has no branch, tag or commit "${name}".`, {
    hint: 'Name one that `git log` knows. If that is the prompt, put it before --diff.',
  });
}

/** Where `other` branched off from `one`, so that what `one` has gained since does not show as removed. */
const forkOf = (repository: Repository, one: string, other: string): string =>
  repository.lineIfAny(['merge-base', one, other]) ?? one;

/** The commit that uncommitted work is compared with. Before the first commit, that is the empty tree. */
function baseOf(repository: Repository, name: string): string {
  if (name !== 'HEAD') return forkOf(repository, commitNamed(repository, name), 'HEAD');
  return (
    repository.lineIfAny(['rev-parse', '--verify', 'HEAD']) ??
    repository.line(['hash-object', '-t', 'tree', '/dev/null'])
  );
}

/** The index's file. While `git commit -a` runs a hook, that is a temporary one beside the usual. */
function indexOf(repository: Repository): string {
  const usual = resolve(repository.top, repository.line(['rev-parse', '--git-path', 'index']));
  const given = resolve(repository.top, process.env.GIT_INDEX_FILE ?? usual);
  return dirname(given) === dirname(usual) ? given : usual;
}

/** The working tree's patch. Untracked files are added to a copy of the index, so the repository is not touched. */
function workingPatch(repository: Repository, base: string, isExcluded: (path: string) => boolean): Buffer {
  const scratch = mkdtempSync(join(tmpdir(), 'surf-git-'));
  try {
    const index = indexOf(repository);
    const objects = resolve(repository.top, repository.line(['rev-parse', '--git-path', 'objects']));
    const env = {
      GIT_INDEX_FILE: join(scratch, 'index'),
      GIT_OBJECT_DIRECTORY: join(scratch, 'objects'),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects),
    };
    mkdirSync(env.GIT_OBJECT_DIRECTORY);
    // Git compares the index's time with each file's, to tell which may have changed unnoticed.
    if (existsSync(index)) cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    const listed = repository.line(['ls-files', '-z', '--others', '--exclude-standard'], { env }).split('\0');
    // A path that ends in a slash is another repository.
    const untracked = listed.filter((path) => path && !path.endsWith('/') && !isExcluded(path));
    if (untracked.length > MAX_CONTEXT_FILES)
      throw new SurfError('context_too_large', `There are more than ${MAX_CONTEXT_FILES} untracked files.`, {
        hint: "Have git ignore them, or leave them out with: --files '!FOLDER'",
      });
    const add = ['--literal-pathspecs', 'add', '--intent-to-add', '--pathspec-from-file=-', '--pathspec-file-nul'];
    if (untracked.length > 0) repository.run(add, { env, input: untracked.join('\0') });
    return repository.run([...DIFF, base, '--'], { env });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Cuts a patch into its files. Latin-1 keeps every byte, whatever a file's encoding. */
function filesIn(patch: Buffer, read: (path: string) => Buffer): ChangedFile[] {
  const parts = patch.toString('latin1').split(/(?<=\n)(?=diff --git )/);
  return parts.filter(Boolean).map((part) => {
    const [head = '', hunk] = part.split('\n@@ ', 2);
    const header = Buffer.from(head, 'latin1').toString();
    const field = (name: string): string | undefined => new RegExp(`^${name} (.*)`, 'm').exec(header)?.[1];
    const [from, to] = [field('rename from'), field('rename to')];
    const path = to ? unquotePath(to) : pathsInHeader(field('diff --git')!)[1].slice('b/'.length);
    const isEdited = hunk !== undefined && /^(index \S+|new mode) 100/m.test(header);
    return {
      path,
      oldPath: from ? unquotePath(from) : path,
      patch: Buffer.from(part, 'latin1'),
      isBinary: field('Binary files') !== undefined,
      readWhole: isEdited ? () => read(path) : undefined,
    };
  });
}

/** The change that `--diff` and `--staged` name. It is the whole repository's, from whichever of its folders. */
export function readChange(
  repository: Repository,
  { diff, staged }: Pick<ContextOptions, 'diff' | 'staged'>,
  isExcluded: (path: string) => boolean,
): Change {
  const name = typeof diff === 'string' ? diff : 'HEAD';
  const changeOf = (title: string, patch: Buffer, read: (path: string) => Buffer): Change => ({
    title,
    files: filesIn(patch, read).filter(({ path }) => !isExcluded(path)),
  });
  const storedIn = (place: string, options?: GitOptions) => (path: string) =>
    repository.run(['cat-file', 'blob', `${place}:${path}`], options);

  const [, left, dots, right] = /^(.*?)(\.{2,3})(.*)$/.exec(name) ?? [];
  if (dots) {
    if (staged) throw misuse('ask', '--staged cannot go with a range of commits.');
    const [from, to] = [commitNamed(repository, left || 'HEAD'), commitNamed(repository, right || 'HEAD')];
    const base = dots === '...' ? forkOf(repository, from, to) : from;
    return changeOf(name, repository.run([...DIFF, base, to, '--']), storedIn(to));
  }
  const base = baseOf(repository, name);
  if (!staged) {
    const patch = workingPatch(repository, base, isExcluded);
    return changeOf(`the working tree against ${name}`, patch, (path) => readFileSync(join(repository.top, path)));
  }
  const options = { env: { GIT_INDEX_FILE: indexOf(repository) } };
  if (repository.line(['ls-files', '--unmerged'], options))
    throw new SurfError('git_failed', 'The index has conflicts.', { hint: 'Resolve them, or use --diff.' });
  const patch = repository.run([...DIFF, '--cached', base, '--'], options);
  return changeOf(`the index against ${name}`, patch, storedIn(':0', options));
}
