import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { failureOf, type Failure } from '../../base/errors.ts';
import { mapPaths } from '../../contract/map-paths.ts';
import { JOB_SPACE, type StagedFile } from '../../contract/remote-protocol.ts';
import { FOLDER_MAP } from '../../contract/tabs/folder-map.ts';
import type { PreparedRun } from '../../contract/workflows/start.ts';
import { Cargo } from './cargo.ts';
import { greetingOf } from './exchange.ts';
import { awaitedJobFile, jobFileOf } from './job-files.ts';
import { forgetJob, noteJob, readJob } from './job-notes.ts';
import { resultOf, send, type Fields, type RemoteCall, type Settled } from './send.ts';
import { changedAt, newSpace, receive, release, withNamesTaken, type Space } from './space.ts';

/** The commands that return while their round or run goes on, and writes its files later. */
const STARTS_JOB = ['ask', 'follow', 'panel.ask', 'panel.follow', 'batch.ask', 'download', 'extract', 'do', 'use'];
/** The options of another tool's file set that name its files. Its other files lie beside the meta. */
const FILE_SET_PATHS = ['output', 'raw', 'meta', 'receipt', 'submitted'];

const sheetOf = ({ command, input }: Pick<RemoteCall, 'command' | 'input'>): string | undefined =>
  command === 'batch.ask' ? (input.output as string | undefined) : undefined;

/**
 * The space of a call that starts a job. The engine knows a repeated request by its paths too, so the same request gets
 * the same space. A run that is started anew gets its own, since the first would take the second's inputs away with it.
 */
function jobSpaceOf({ command, input }: RemoteCall, fresh: string): string {
  const { key, again, prepared, stable_hash, prompt, id, named_as = id } = input;
  if (command === 'download' || (prepared && again && !key)) return JOB_SPACE + fresh;
  const paths: string[] = [];
  // A batch is known by its output, whatever else a rerun changes.
  const isSheet = sheetOf({ command, input }) !== undefined;
  mapPaths(command, isSheet ? { output: input.output } : input, (path) => (paths.push(path), path));
  const { plan, secrets = {} } = (prepared ?? {}) as Partial<PreparedRun>;
  const asked = isSheet
    ? command
    : (key ?? [named_as, stable_hash ?? prompt, plan?.folder, plan?.args, plan?.nodes, input.file_set]);
  // A secret's stand-in is new at each compilation.
  const text = Object.keys(secrets).reduce(
    (all, standIn) => all.replaceAll(standIn, ''),
    JSON.stringify([asked, paths.toSorted()]),
  );
  return JOB_SPACE + createHash('sha256').update(text).digest('hex').slice(0, 24);
}

function withFileSetStaged(options: Fields, cargo: Cargo): Fields {
  const named = FILE_SET_PATHS.filter((name) => typeof options[name] === 'string');
  const staged = named.map((name) => [name, cargo.add(options[name] as string, { path: 'out' })]);
  return { ...options, ...Object.fromEntries(staged) };
}

/** The input as the host is to get it. Compat commands have some paths that no field declares. */
async function stagedInput({ command, input: given }: RemoteCall, cargo: Cargo, staging: string): Promise<Fields> {
  if (given.prepared) return (await import('./runs.ts')).stagedRun(given, cargo);
  const input = mapPaths(command, given, (path, use) => cargo.add(path, use));
  const { file_set: fileSet, otherwise, options } = input as Record<string, Fields | undefined>;
  if (fileSet) input.file_set = { ...fileSet, options: withFileSetStaged(fileSet.options as Fields, cargo) };
  if (command === 'files' && options) input.options = withFileSetStaged(options, cargo);
  // The tab that was last used is the host's to remember.
  if (typeof otherwise?.remember === 'string')
    input.otherwise = { remember: `${staging}/${JOB_SPACE}tabs/${basename(otherwise.remember)}` };
  return input;
}

/** Removes the files of an earlier round, as the engine does when it queues one, so that none passes for this one's. */
function removeStaleFileSet({ file_set }: Fields): void {
  const { meta, output, raw, replaces } = (file_set as { options: Fields } | undefined)?.options ?? {};
  for (const path of [meta, ...(replaces ? [output, raw] : [])])
    if (typeof path === 'string' && path !== '/dev/null') rmSync(path, { force: true });
}

const jobOf = (settled: Settled): Fields =>
  'result' in settled && typeof settled.result === 'object' ? { ...settled.result } : {};

/** Brings a job's files. Its space is given up once the job has succeeded: one that failed may yet be taken up again. */
async function collect(call: RemoteCall, file: string, space: Space, settled: Settled): Promise<void> {
  const { state, error } = jobOf(settled);
  await receive(space, settled.files, call, { isJob: true }).finally(() => noteJob(file, space));
  if (error || (state !== 'captured' && state !== 'completed')) return;
  await release(space, call);
  forgetJob(file);
}

/** Drops what an earlier, identical run has left in a new run's space, so that it passes for no input or output. */
async function dropLeftovers(call: RemoteCall, space: Space, files: StagedFile[], sentAt: number): Promise<void> {
  const left = files.filter(({ path, ageMs }) => !(path in space.versions) && ageMs > Date.now() - sentAt);
  const versions = Object.fromEntries(left.map(({ path, version }) => [path, version]));
  if (left.length > 0) await release({ ...space, versions }, call);
  Object.assign(space.versions, versions);
}

const mayHaveBeenQueued = ({ code, details }: Failure): boolean =>
  !!details.mayHaveArrived || ['dispatch_unconfirmed', 'outcome_unknown'].includes(code);

/** Notes a job that has been started, so that the `result` that collects it, in any process, brings its files. */
async function rememberJob(call: RemoteCall, space: Space, settled: Settled, sentAt: number): Promise<void> {
  const { client, input, options } = call;
  const { id = input.request_id, ended_at: endedAt, attached } = jobOf(settled);
  const file = jobFileOf(client, id);
  const isRefused = 'thrown' in settled && !options.signal?.aborted && !mayHaveBeenQueued(failureOf(settled.thrown));
  // The space may be that of an identical job, so nothing is taken out of it here.
  if (isRefused || input.cron) return;
  if (attached && file) space.versions = { ...readJob(file)?.versions, ...space.versions };
  else if (input.prepared) await dropLeftovers(call, space, settled.files, sentAt);
  await noteJob(file, space);
  if (endedAt) await receive(space, settled.files, call, { isJob: true }).finally(() => noteJob(file, space));
  else if ('result' in settled) removeStaleFileSet(input);
  if (input.detach && !endedAt && 'result' in settled && space.files.some((path) => !path.endsWith(FOLDER_MAP)))
    client.warn(`Its files wait on the host until this machine runs: surf result ${String(id)} --wait`);
}

/** Runs a command that names files: sends its inputs first, and afterwards brings what it has written. */
export async function callWithFiles(call: RemoteCall, fresh: string, temporary: string): Promise<unknown> {
  const startsJob = STARTS_JOB.includes(call.command);
  const space = newSpace(startsJob ? jobSpaceOf(call, fresh) : fresh);
  const sheet = sheetOf(call);
  if (sheet) space.sheet = { path: sheet, changedAt: changedAt(sheet) };
  const { staging } = await greetingOf(call.client.configuration.settings, call.options);
  const cargo = new Cargo(space, `${staging}/${space.name}`);
  const input = await stagedInput(call, cargo, staging);
  const jobFile = awaitedJobFile(call);
  const job = jobFile ? readJob(jobFile) : undefined;
  try {
    await cargo.uploads.sendTo(space, call);
    const spaces = job ? [job.name, space.name] : [space.name];
    const sentAt = Date.now();
    const settled = await send({ ...call, input }, { spaces, temporary: startsJob ? undefined : temporary });
    if (job) await collect(call, jobFile!, job, settled);
    if (startsJob) await rememberJob(call, space, settled, sentAt);
    else await receive(space, settled.files, call);
    return withNamesTaken(resultOf(settled), job ?? space);
  } finally {
    const isUsed = Object.keys(space.versions).length > 0 || cargo.uploads.folders.size > 0;
    if (!startsJob && isUsed) await release(space, call);
  }
}

/** Brings the files that a command with no paths has made, such as a screenshot in the temporary folder. */
export async function receiveTemporaryFiles(call: RemoteCall, name: string, files: StagedFile[]): Promise<void> {
  const space = newSpace(name);
  await receive(space, files, call);
  await release(space, call);
}
