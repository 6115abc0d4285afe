import { mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { errnoOf, SurfError } from '../base/errors.ts';
import { sha256, writePrivately } from '../base/files.ts';
import { DAY_MS } from '../base/time.ts';
import { panelIdOf } from '../contract/ids.ts';
import type { Paths } from './paths.ts';

/*
 * The texts that were too long for one MCP reply. They are files, so that an agent can read on over any later
 * connection. Each is named `JOB.KIND.HASH`, where JOB is the id of the round, panel or run that it came from.
 */

const NO_JOB = 'tool';
const NAME = /^([\w-]+)\.(answer|reply)\.[0-9a-f]{12}$/;

export interface ReplySource {
  job?: string | undefined;
  /** Whether reading the text to its end collects the job's answer. */
  collects?: boolean;
}

export const longReplyFile = (paths: Paths, name: string): string => join(paths.replies, `${name}.md`);

/** Saves a text, and returns its name. */
export async function saveLongReply(paths: Paths, text: string, { job, collects }: ReplySource): Promise<string> {
  const name = [job ?? NO_JOB, collects ? 'answer' : 'reply', sha256(text).slice(0, 12)].join('.');
  await mkdir(paths.replies, { recursive: true, mode: 0o700 });
  await writePrivately(longReplyFile(paths, name), text);
  return name;
}

/** A saved text, and the job whose answer it collects, if any. */
export async function readLongReply(paths: Paths, name: string): Promise<{ text: string; collects?: string }> {
  const [, job, kind] = NAME.exec(name) ?? [];
  const unknown = new SurfError('bad_usage', 'There is no such reply. A long reply is kept for a day.', {
    hint: 'Give `cursor` exactly as the last reply had it. For an answer, surf_result starts again at the first page.',
  });
  if (!job) throw unknown;
  const text = await readFile(longReplyFile(paths, name), 'utf8').catch((error: unknown) => {
    throw errnoOf(error) === 'ENOENT' ? unknown : error;
  });
  return { text, ...(kind === 'answer' && { collects: job }) };
}

/** Removes the texts that are over a day old, and those of these deleted rounds or runs. */
export async function sweepLongReplies(paths: Paths, deletedIds: string[] = []): Promise<void> {
  const deleted = new Set(deletedIds.flatMap((id) => [id, panelIdOf(id)]));
  for (const name of await readdir(paths.replies).catch(() => [])) {
    const file = join(paths.replies, name);
    const savedAt = (await stat(file).catch(() => undefined))?.mtimeMs ?? Date.now();
    if (deleted.has(name.split('.')[0]!) || Date.now() - savedAt > DAY_MS) await rm(file, { force: true });
  }
}
