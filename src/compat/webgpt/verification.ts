import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { cp, mkdtemp, open, readFile, realpath, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join, relative } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { parseJson } from '../../base/json-lines.ts';
import { decodeText } from '../../base/text.ts';
import { unpackZip } from '../../base/zip.ts';
import type { Options } from './options.ts';

/** Folders that are too large to copy. The copy links to them. */
const LINKED = ['node_modules', '.venv', 'venv'];

interface Job {
  zips: string[];
  command: string;
  repo: string | undefined;
  log: string;
}

/** Finds a check to run. It looks at the caller's repository, never at what came in a zip. */
async function detectCommand(repo: string): Promise<string | undefined> {
  const has = (name: string): boolean => existsSync(join(repo, name));
  const manifest = has('package.json')
    ? parseJson(decodeText(await readFile(join(repo, 'package.json')), 'package.json'))
    : {};
  const scripts = (manifest as { scripts?: Record<string, string> } | undefined)?.scripts;
  if (scripts?.typecheck) return 'npm run typecheck';
  if (has('tsconfig.json')) return 'npx tsc --noEmit';
  if (scripts?.lint) return 'npm run lint';
  return ['pyproject.toml', 'setup.py', 'pytest.ini', 'requirements.txt'].some(has) ? 'python -m pytest' : undefined;
}

/** Refuses a zip that has the repository's files in a folder of its own. The check would pass on the unchanged ones. */
function assertNotWrapped(zip: string, names: string[], repo: string): void {
  const paths = names.map((name) => name.split('/')).filter(([first]) => first !== '__MACOSX');
  const inFolders = paths.filter((path) => path.length > 1);
  if (inFolders.some(([first]) => existsSync(join(repo, first!)))) return;
  const wrapped = inFolders.find((path) => path.slice(1).some((name) => existsSync(join(repo, name))));
  if (wrapped)
    throw new Error(`${basename(zip)} has ${wrapped.join('/')}, but its paths must start at the top of --repo.`);
}

/** Fills the folder. The zips go first, so that nothing in them can be written through a link into the repository. */
async function assemble(folder: string, { zips, repo: named }: Job): Promise<void> {
  for (const zip of zips) {
    const names = await unpackZip(await readFile(zip), folder);
    if (named) assertNotWrapped(zip, names, named);
  }
  if (!named) return;
  const repo = await realpath(named);
  const linked: string[] = [];
  const filter = (path: string): boolean => {
    const isLinked = path !== repo && LINKED.includes(basename(path));
    if (isLinked) linked.push(path);
    return !isLinked && basename(path) !== '.git';
  };
  await cp(repo, folder, { recursive: true, force: false, verbatimSymlinks: true, filter });
  for (const path of linked) {
    const link = join(folder, relative(repo, path));
    if (!existsSync(link)) await symlink(path, link);
  }
}

/** Runs the check in the caller's own process, on a copy, so that the repository is left as it is. */
export async function runVerification(job: Job, signal: AbortSignal): Promise<NonNullable<Options['verification']>> {
  const folder = await mkdtemp(join(tmpdir(), 'surf-verify-'));
  let { command } = job;
  try {
    if (job.zips.length === 0) throw new Error('No download is a zip.');
    if (command === 'auto') command = (job.repo && (await detectCommand(job.repo))) || command;
    if (command === 'auto') throw new Error('No usual check was found in --repo. Name one with --verify-cmd.');
    await assemble(folder, job);
    const log = await open(job.log, 'w');
    const child = spawn(command, { shell: true, cwd: folder, stdio: ['ignore', log.fd, log.fd], signal });
    const [exit_code] = (await once(child, 'exit').finally(() => log.close())) as [number | null];
    return { command, ran: true, passed: exit_code === 0, exit_code, log: job.log };
  } catch (error) {
    signal.throwIfAborted();
    return { command, ran: false, reason: messageOf(error) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
