import type { Stats } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, rm, rmdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { staysInside } from '../../base/client-paths.ts';
import { messageOf, SurfError } from '../../base/errors.ts';
import {
  JOB_FILES_DAYS,
  JOB_SPACE,
  TEMPORARY_NAME,
  type Outcome,
  type StagedFile,
} from '../../contract/remote-protocol.ts';
import type { Services } from '../../engine/services.ts';
import { stagingRoot } from '../../home/remote-clients.ts';

const HOUR_MS = 3_600_000;

export const versionOf = ({ ino, size, mtimeMs }: Stats): string => `${ino}-${size}-${mtimeMs}`;

const statOf = (path: string): Promise<Stats | undefined> => lstat(path).catch(() => undefined);
const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

/** A path and all that is under it, each folder after its contents. No link is followed. */
async function walk(path: string): Promise<[path: string, stats: Stats][]> {
  const stats = await statOf(path);
  if (!stats) return [];
  const names = stats.isDirectory() ? await namesIn(path) : [];
  return [...(await Promise.all(names.map((name) => walk(join(path, name))))).flat(), [path, stats]];
}

/** The folder in which one remote client's files wait, on their way in or out. */
export class Staging {
  constructor(readonly folder: string) {}

  /** The whole path for one that the client gave, from the staging folder. */
  pathOf(given: string): string {
    if (!staysInside(given)) throw new SurfError('path_escapes', `${given} leaves the client's folder on the host.`);
    return join(this.folder, given);
  }

  private nameOf(path: string): string {
    return path.slice(this.folder.length + 1);
  }

  /** A space's files, in the order in which they were written. */
  async list(space: string): Promise<StagedFile[]> {
    const files = (await walk(this.pathOf(space))).filter(([, stats]) => stats.isFile());
    return files
      .toSorted(([, one], [, other]) => one.mtimeMs - other.mtimeMs)
      .map(([path, stats]) => ({
        path: this.nameOf(path),
        version: versionOf(stats),
        ageMs: Date.now() - stats.mtimeMs,
        isPrivate: (stats.mode & 0o077) === 0,
      }));
  }

  /** Removes the files that the client has. One that has been written again since stays, and so do its folders. */
  async release(space: string, versions: Record<string, string>, keepsFolders = false): Promise<void> {
    for (const [path, stats] of await walk(this.pathOf(space))) {
      if (stats.isDirectory() && !keepsFolders) await rmdir(path).catch(() => {});
      else if (versions[this.nameOf(path)] === versionOf(stats)) await rm(path, { force: true });
    }
  }

  /**
   * Stages the files that the engine has made in its temporary folder since `since`, and that the outcome names. A
   * screenshot with no `--output` is one. Returns the outcome with their new paths.
   */
  async withTemporaryFiles(outcome: Outcome, into: string, since: number): Promise<Outcome> {
    const inJson = (path: string): string => JSON.stringify(path).slice(1, -1);
    let json = JSON.stringify(outcome);
    const parts = json.split(inJson(join(tmpdir(), '/'))).slice(1);
    const names = new Set(parts.flatMap((part) => new RegExp(`^${TEMPORARY_NAME}`).exec(part)?.[0] ?? []));
    for (const name of names) {
      const [from, to] = [join(tmpdir(), name), join(this.pathOf(into), name)];
      const stats = await statOf(from);
      if (!stats?.isFile() || Number(/\d{13}/.exec(name)![0]) < since) continue;
      await mkdir(this.pathOf(into), { recursive: true, mode: 0o700 });
      await copyFile(from, to);
      json = json.split(inJson(from)).join(inJson(to));
    }
    return names.size > 0 ? (JSON.parse(json) as Outcome) : outcome;
  }
}

/** Removes what clients have left behind: a call's files and half-sent ones after a day, and a job's after a month. */
async function sweepStaging(root: string): Promise<void> {
  for (const client of await namesIn(root)) {
    for (const name of await namesIn(join(root, client))) {
      const path = join(root, client, name);
      const oldest = Date.now() - (name.startsWith(JOB_SPACE) ? JOB_FILES_DAYS : 1) * 24 * HOUR_MS;
      const isOld = (await walk(path)).every(([, stats]) => stats.mtimeMs < oldest);
      if (isOld) await rm(path, { recursive: true, force: true });
    }
  }
}

export async function sweepStagingForever({ paths, log }: Services): Promise<never> {
  for (; ; await sleep(HOUR_MS))
    await sweepStaging(stagingRoot(paths)).catch((error: unknown) => log.warn(messageOf(error)));
}
