import { existsSync, readdirSync, statSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, parse, relative, resolve, sep } from 'node:path';
import { mirrorOf, staysInside, unmirrored, withClientPaths } from '../../base/client-paths.ts';
import { messageOf, SurfError } from '../../base/errors.ts';
import { keepingCopy } from '../../base/files.ts';
import { assertTransferable, TEMPORARY_NAME, type StagedFile } from '../../contract/remote-protocol.ts';
import { realPath } from '../../home/access/scope.ts';
import { lockFileOf } from '../../home/outputs.ts';
import { greetingOf } from './exchange.ts';
import { download, transfer, unreadable, upload, type Mover } from './transfer.ts';

const MAX_FILES = 10_000;
const BACKUP_START = '{"surf_backup":';

/** The files in `folder` whose relative path, with slashes, matches a regular expression. A hidden one never does. */
export interface OutputPattern {
  folder: string;
  source: string;
  /** The pattern fits the user's other files too, so what comes takes a free name and replaces none of them. */
  onlyAdds: boolean;
  /** A copy is kept of a file that is replaced. */
  keepsCopies?: boolean;
}

/** A space on the host: one mirror of this client's paths. For a job, it is what the client notes until it collects. */
export interface Space {
  name: string;
  /** The files that the host may write on the client, each with those beside it that are named after it. */
  files: string[];
  /** The folders in which the host may write. */
  folders: string[];
  /** The outputs whose names only the run will know. */
  patterns?: OutputPattern[];
  /** For a run: the folder in which it was started. */
  runFolder?: string;
  /** Those of `folders` in which a file takes a free name, as a download does. Their subfolders are not written in. */
  addsTo?: string[];
  /** Those of `folders` in which a copy is kept of a file that is replaced. */
  keepsCopiesIn?: string[];
  /** For each file that has taken another name than the host gave it, both paths. */
  renamed?: [from: string, to: string][];
  /** The version of each staged file that the client has, because it sent or fetched it. */
  versions: Record<string, string>;
  /** A batch's output, which comes many times, and when it was last changed as far as the host knows. */
  sheet?: { path: string; changedAt: number | undefined };
  /** No file is replaced that the job did not write. */
  keepsFiles?: boolean;
  /** The space's folders stay when it is released, since an identical run may be working in one. */
  keepsFolders?: boolean;
}

export const newSpace = (name: string): Space => ({ name, files: [], folders: [], versions: {} });

/** What is to be sent to a space before a command runs. */
export class Uploads {
  readonly files = new Set<string>();
  readonly folders = new Set<string>();

  /** Adds a file, or a folder with all that is in it. Links within it are left out, since they can lead anywhere. */
  add(path: string): void {
    try {
      const stats = statSync(path);
      if (stats.isDirectory()) return this.addFolder(path);
      if (!stats.isFile()) throw new Error('it is not a regular file');
      assertTransferable(path, stats.size);
    } catch (error) {
      throw error instanceof SurfError ? error : unreadable(path, error);
    }
    if (this.files.add(path).size > MAX_FILES)
      throw new SurfError('request_too_large', `One command can send ${MAX_FILES} files at most.`, {
        hint: 'Name fewer files, or make an archive of them.',
      });
  }

  private addFolder(folder: string): void {
    this.folders.add(folder);
    for (const entry of readdirSync(folder, { withFileTypes: true }))
      if (entry.isDirectory() || entry.isFile()) this.add(join(folder, entry.name));
  }

  async sendTo(space: Space, mover: Mover): Promise<void> {
    const staged = (path: string): string => space.name + mirrorOf(path).replace(/\/$/, '');
    for (const folder of this.folders) await transfer(mover, 'transfer.folder', { path: staged(folder) });
    for (const file of this.files) space.versions[staged(file)] = await upload(mover, file, staged(file));
  }
}

/** The files that WebGPT's commands write beside their output: those with a fixed name, and the endings of the rest. */
const SIDECAR_NAME = /^web[\w-]+_(inflight\.json|heartbeat\.json|heartbeat\.events\.jsonl)$/;
const SIDECAR_ENDINGS = ['.meta.json', '.raw.md', '.receipt.json', '.submitted.md', '.verify.log'];

/** Whether a path is the named file, one of its sidecars, or has a number before its extension, as a second image does. */
function goesWith(path: string, file: string): boolean {
  const [{ dir, base }, named] = [parse(path), parse(file)];
  if (dir !== named.dir) return false;
  if (SIDECAR_NAME.test(base) || SIDECAR_ENDINGS.some((ending) => base === named.base + ending)) return true;
  return base.startsWith(named.name) && base.slice(named.name.length).replace(/^-\d+/, '') === named.ext;
}

/** Whether a path lies in a folder, and no link in the folder leads it out. */
const liesIn = (path: string, folder: string): boolean =>
  path.startsWith(join(folder, sep)) && realPath(path).startsWith(join(realPath(folder), sep));

function matches(path: string, { folder, source }: OutputPattern): boolean {
  const within = relative(folder, path).replaceAll(sep, '/');
  const names = [
    within,
    ...SIDECAR_ENDINGS.flatMap((end) => (within.endsWith(end) ? within.slice(0, -end.length) : [])),
  ];
  const fits = SIDECAR_NAME.test(parse(path).base) || names.some((name) => new RegExp(`^${source}$`).test(name));
  return fits && liesIn(path, folder) && !`/${within}`.includes('/.');
}

/** Whether the user has named this output, so that it may replace a file. */
function isNamed(path: string, { files, folders, patterns = [], addsTo = [] }: Space): boolean {
  const { dir, base } = parse(path);
  return (
    files.some((file) => goesWith(path, file)) ||
    folders.some((folder) => (addsTo.includes(folder) ? dir === folder : liesIn(path, folder))) ||
    patterns.some((pattern) => !pattern.onlyAdds && matches(path, pattern)) ||
    (dir === resolve(tmpdir()) && new RegExp(`^${TEMPORARY_NAME}$`).test(base))
  );
}

const isExpected = (path: string, space: Space): boolean =>
  isNamed(path, space) || !!space.patterns?.some((pattern) => matches(path, pattern));

/** Whether the site has chosen a file's name, so that a copy is kept of what it replaces. */
const keepsCopyOf = (path: string, { files, keepsCopiesIn = [], patterns = [] }: Space): boolean =>
  !files.includes(path) &&
  (keepsCopiesIn.some((folder) => liesIn(path, folder)) ||
    patterns.some((pattern) => pattern.keepsCopies && matches(path, pattern)));

/** Where a staged file goes on the client. The host is not trusted with that: it must be among the named outputs. */
export function destinationOf(staged: string, space: Space): string {
  const path = unmirrored(staged.slice(space.name.length), process.platform === 'win32');
  if (staysInside(staged) && resolve(path) === path && isExpected(path, space)) return path;
  throw new SurfError('path_escapes', `The host sent ${JSON.stringify(path)}, which is not among the named outputs.`);
}

/** Why a job's file, which may come long after it was written, must not replace the one that is here. */
function reasonToKeep(path: string, { ageMs }: StagedFile, space: Space, listedAt: number): string | undefined {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  if (space.keepsFiles) return 'it exists, and this tool replaces nothing';
  return statSync(path).mtimeMs > listedAt - ageMs ? 'it has changed since the host wrote its own' : undefined;
}

export const changedAt = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.mtimeMs;

/** Why a batch's output must stay as the user has it. The host takes it over from there at the next run. */
function reasonToKeepSheet(path: string, { sheet }: Space): string | undefined {
  const isEdited = existsSync(path) && changedAt(path) !== sheet?.changedAt;
  const why = isEdited ? 'it has been edited' : lockFileOf(path) && 'it is open in another program';
  return why && `${why}. To fill it in, run the batch's command again`;
}

async function receiveUnderFreeName(space: Space, file: StagedFile, wanted: string, mover: Mover): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), 'surf-download-'));
  try {
    const version = await download(mover, file.path, join(scratch, 'file'), file);
    if (!version) return;
    const { moveIntoFolder } = await import('../../base/move-file.ts');
    const taken = await moveIntoFolder(join(scratch, 'file'), dirname(wanted), parse(wanted).base);
    (space.renamed ??= []).push([wanted, taken]);
    if (space.runFolder) mover.client.warn(`${wanted} was left as it is, and the run's file is ${taken}.`);
    space.versions[file.path] = version;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** A result with the names that its files have taken on the client. */
export function withNamesTaken(result: unknown, { renamed = [] }: Space): unknown {
  if (renamed.length === 0) return result;
  const inJson = (path: string): string => JSON.stringify(path).slice(1, -1);
  const json = renamed.reduceRight(
    (text, [from, to]) => text.split(inJson(from)).join(inJson(to)),
    JSON.stringify(result),
  );
  return JSON.parse(json);
}

/** Brings the files of a space that the client does not have yet. */
export async function receive(space: Space, listed: StagedFile[], mover: Mover, { isJob = false } = {}): Promise<void> {
  const { client, options } = mover;
  const listedAt = Date.now();
  const wanted = listed
    .filter(({ path, version }) => path.startsWith(`${space.name}/`) && space.versions[path] !== version)
    .flatMap((file) => {
      try {
        return [[file, destinationOf(file.path, space)] as const];
      } catch (error) {
        // One stray file must not keep a job's result from its caller for good.
        if (!isJob) throw error;
        client.warn(`[path_escapes] ${messageOf(error)}`);
        return [];
      }
    });
  if (wanted.length === 0) return;
  const { staging } = await greetingOf(client.configuration.settings, options);
  // A receipt, an index or a meta names the files beside it. A backup has digests, and must stay as it is.
  const restorePaths = (content: Buffer): Buffer =>
    content.includes(staging) && content.indexOf(BACKUP_START) !== 0
      ? Buffer.from(withClientPaths(content.toString(), staging, process.platform === 'win32'))
      : content;
  for (const [file, path] of wanted) {
    const isAdded = space.addsTo?.includes(dirname(path))
      ? !space.files.includes(path)
      : !isNamed(path, space) && (!(file.path in space.versions) || space.renamed?.some(([from]) => from === path));
    if (isAdded && existsSync(path)) {
      await receiveUnderFreeName(space, file, path, mover);
      continue;
    }
    const isSheet = path === space.sheet?.path;
    const reason = isSheet
      ? reasonToKeepSheet(path, space)
      : isJob && !(file.path in space.versions) && reasonToKeep(path, file, space, listedAt);
    if (reason) client.warn(`${path} was left as it is: ${reason}.`);
    const edit = !isSheet && /\.jsonl?$/.test(path) ? restorePaths : undefined;
    const isSkipped = reason || path === '/dev/null';
    const fetch = (): Promise<string | undefined> => download(mover, file.path, path, { ...file, edit });
    const keepsCopy = existsSync(path) && keepsCopyOf(path, space);
    const version = isSkipped ? file.version : await (keepsCopy ? keepingCopy(path, fetch) : fetch());
    if (version) space.versions[file.path] = version;
    if (isSheet && !isSkipped) space.sheet!.changedAt = changedAt(path);
  }
}

/** Has the host drop what the client has. If this is lost, the host drops it later. */
export async function release({ name, versions, keepsFolders }: Space, { client }: Mover): Promise<void> {
  const options = { signal: AbortSignal.timeout(3000) };
  await transfer({ client, options }, 'transfer.release', { space: name, versions, keepsFolders }).catch(() => {});
}
