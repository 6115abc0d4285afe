import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import type { ErrorCode } from '../../base/error-codes.ts';
import { causeOf, SurfError } from '../../base/errors.ts';
import { findProgram } from '../../home/programs.ts';

/** Variables to unset for git. A hook sets them for its own repository and folder. */
export const HOOK_VARIABLES = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** Settings that would run a program, write to the repository, or change what git prints. */
const OVERRIDES = [
  'core.fsmonitor=false',
  'core.hooksPath=/dev/null',
  'core.splitIndex=false',
  'core.quotePath=false',
  'core.safecrlf=false',
  'diff.suppressBlankEmpty=false',
].flatMap((setting) => ['-c', setting]);

export interface GitOptions {
  input?: string;
  env?: Record<string, string | undefined>;
  /** The code of the error if git fails. */
  failsAs?: ErrorCode;
}

/** Runs git at the top of the working tree that a folder is in. */
export class Repository {
  readonly top: string;
  /** The real path of the folder that it was opened in. */
  readonly folder: string;
  private readonly program = findProgram('git');

  constructor(folder: string) {
    try {
      this.top = this.folder = realpathSync(folder);
    } catch (error) {
      throw new SurfError('input_unreadable', `${folder} cannot be read: ${causeOf(error)}.`, { cause: error });
    }
    this.top = this.line(['rev-parse', '--show-toplevel']);
  }

  run(args: string[], { input, env, failsAs = 'git_failed' }: GitOptions = {}): Buffer {
    if (!this.program) throw new SurfError('git_failed', 'Git is not on PATH.', { hint: 'Install git.' });
    const ran = spawnSync(this.program, [...OVERRIDES, ...args], {
      cwd: this.top,
      env: { ...process.env, ...HOOK_VARIABLES, GIT_DIFF_OPTS: undefined, LC_ALL: 'C', ...env },
      input,
      maxBuffer: Infinity,
    });
    if (ran.status === 0) return ran.stdout;
    const said = ran.error ? causeOf(ran.error) : ran.stderr.toString().trim();
    throw new SurfError(failsAs, `In ${this.top}, git says: ${said.replaceAll(/^(fatal|error): /gm, '')}`);
  }

  line(args: string[], options?: GitOptions): string {
    return this.run(args, options).toString().replace(/\n$/, '');
  }

  /** Like `line`, for a question to which git's failure is the answer "none". */
  lineIfAny(args: string[]): string | undefined {
    try {
      return this.line(args);
    } catch {
      return undefined;
    }
  }
}

const ESCAPES: Record<string, string> = { a: '\u0007', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** A path as git prints it, without its quotes. An escape in octal is one byte of UTF-8. */
export function unquotePath(printed: string): string {
  if (!/^".*"$/.test(printed)) return printed;
  const bytes = Buffer.from(printed.slice(1, -1))
    .toString('latin1')
    .replaceAll(/\\([0-7]{3}|.)/g, (_, escape: string) =>
      escape.length === 3 ? String.fromCodePoint(Number.parseInt(escape, 8)) : (ESCAPES[escape] ?? escape),
    );
  return Buffer.from(bytes, 'latin1').toString();
}

/** The two paths after `diff --git`, for a file that keeps its name. Either may have spaces, so the line is halved. */
export function pathsInHeader(names: string): [string, string] {
  const middle = (names.length - 1) / 2;
  return [unquotePath(names.slice(0, middle)), unquotePath(names.slice(middle + 1))];
}
