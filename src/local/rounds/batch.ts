import { existsSync } from 'node:fs';
import type { Client } from '../../client/index.ts';
import { SurfError } from '../../base/errors.ts';
import { profileNamesIn } from '../../home/profiles.ts';
import { badLine, type BatchLine } from './batch-file.ts';

export interface Queued {
  line: number;
  id: string;
  key: string;
  /** An earlier run queued it. */
  attached: boolean;
}

/** Whatever can be refused is refused before the first line is queued. */
async function findStored(
  lines: BatchLine[],
  file: string,
  client: Client,
  signal: AbortSignal,
): Promise<(string | undefined)[]> {
  const keys = lines.map(({ asked }) => asked.key);
  const needs_default_profile = lines.some(({ asked }) => asked.profile === undefined);
  const { found } = await client.call('rounds.keyed', { keys, needs_default_profile }, { signal });
  const known = (await client.call('profiles', {}, { signal })).profiles.map(({ name }) => name);
  return lines.map(({ line, asked, fingerprint }, index) => {
    // A remote engine knows an output by another path, so it compares such a line itself when it is asked.
    const stored = client.isRemote && asked.output ? undefined : found[index];
    if (stored && fingerprint && stored.fingerprint !== fingerprint)
      throw badLine(file, line, `its key belongs to round ${stored.id}, whose prompt or options differ.`);
    const stranger = profileNamesIn(asked.profile).find((name) => !known.includes(name));
    if (stranger !== undefined) throw badLine(file, line, `there is no profile "${stranger}".`);
    return stored?.id;
  });
}

/** One at a time, so that they run in the order of the file. Each has a key, so an interrupted run can be repeated. */
export async function queueBatch(
  lines: BatchLine[],
  file: string,
  client: Client,
  signal: AbortSignal,
): Promise<Queued[]> {
  const stored = await findStored(lines, file, client, signal);
  const queued: Queued[] = [];
  for (const [index, { line, asked }] of lines.entries()) {
    const earlier = stored[index];
    const { id, attached } = earlier
      ? { id: earlier, attached: true }
      : await client.call('ask', asked, { signal }).catch((error: unknown) => {
          if (!signal.aborted) throw error;
          throw new SurfError('interrupted', `${index} of ${lines.length} lines are queued.`, {
            hint: 'Run the same command again: it adds only what is missing.',
          });
        });
    if (earlier && asked.output && !existsSync(asked.output))
      await client.call('result', { id, output: asked.output }, { signal });
    queued.push({ line, id, key: asked.key, attached });
  }
  await client.call('rounds.keyed', { keys: queued.map(({ key }) => key), reorder: true }, { signal });
  return queued;
}
