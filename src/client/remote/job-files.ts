import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { RemoteCall, Sender } from './send.ts';

/** The commands that see to it that a job's files are written, and so bring them to the client. */
const COLLECTS = ['result', 'panel.result', 'batch.result', 'workflow.result', 'files'];

/** The file in which the client notes the outputs of a job. A panel's or a run's id counts without its prefix. */
export function jobFileOf({ paths }: Sender, id: unknown): string | undefined {
  const name = /^(?:\w_)?([\w-]+)$/.exec(typeof id === 'string' ? id : '')?.[1];
  return name && join(paths.remote, 'jobs', `${name}.json`);
}

/** The notes that could not be written to the home, as in a sandbox. They serve for as long as this process lives. */
export const unsavedJobs = new Map<string, string>();

/** The file with the outputs that this call is to bring back, if there are any. */
export function awaitedJobFile({ client, command, input }: RemoteCall): string | undefined {
  const file = COLLECTS.includes(command) ? jobFileOf(client, input.id) : undefined;
  return file && (unsavedJobs.has(file) || existsSync(file)) ? file : undefined;
}
