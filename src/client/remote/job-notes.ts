import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { writeAtomically } from '../../base/files.ts';
import { parseJson } from '../../base/json-lines.ts';
import { JOB_FILES_DAYS } from '../../contract/remote-protocol.ts';
import { unsavedJobs } from './job-files.ts';
import type { Space } from './space.ts';

/* The client's notes of the jobs whose files it has yet to collect, one file each in its home. */

let hasSwept = false;

/** Removes the notes whose files the host has dropped. */
function sweep(folder: string): void {
  hasSwept = true;
  const oldest = Date.now() - JOB_FILES_DAYS * 86_400_000;
  for (const file of readdirSync(folder).map((name) => join(folder, name)))
    if ((statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) < oldest) rmSync(file, { force: true });
}

export async function noteJob(file: string | undefined, space: Space): Promise<void> {
  if (!file) return;
  const text = JSON.stringify(space);
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeAtomically(file, text, 0o600);
    if (!hasSwept) sweep(dirname(file));
  } catch {
    unsavedJobs.set(file, text);
  }
}

/** Undefined if another process has just collected the job. */
export function readJob(file: string): Space | undefined {
  try {
    return parseJson(unsavedJobs.get(file) ?? readFileSync(file, 'utf8')) as Space | undefined;
  } catch {
    return undefined;
  }
}

export function forgetJob(file: string): void {
  if (!unsavedJobs.delete(file)) rmSync(file, { force: true });
}
