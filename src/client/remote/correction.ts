import type { Fields as Values } from '../../../machines/workflow/plan.ts';
import { mirrorOf } from '../../base/client-paths.ts';
import { failureOf } from '../../base/errors.ts';
import type { PreparedRun } from '../../contract/workflows/start.ts';
import { Cargo } from './cargo.ts';
import { greetingOf } from './exchange.ts';
import { jobFileOf } from './job-files.ts';
import { noteJob, readJob } from './job-notes.ts';
import { stageSteps } from './runs.ts';
import { resultOf, send, type RemoteCall } from './send.ts';

/**
 * Resumes a run with a corrected workflow, which the client has compiled. If this client started the run, it first sends
 * what the corrected steps read, and notes what they write.
 */
export async function resumeCorrected(call: RemoteCall): Promise<unknown> {
  const { client, input, options } = call;
  // `last` or a prefix must mean one run throughout.
  const { id } = resultOf(await send({ ...call, command: 'workflow.status', input: { id: input.id } })) as {
    id: string;
  };
  const compiled = { ...input, id, file: undefined, definition: undefined, arg: undefined, args: undefined };
  const resume = () => send({ ...call, input: compiled });
  const file = jobFileOf(client, id);
  const space = file ? readJob(file) : undefined;
  if (!space?.runFolder) return resultOf(await resume());

  const shown = await send({ ...call, command: 'workflow.show', input: { id } }, { spaces: [space.name] });
  const { args: stored } = resultOf(shown) as { args: Values };
  const { plan } = input.prepared as PreparedRun;
  const { staging } = await greetingOf(client.configuration.settings, options);
  const asNoted = structuredClone(space);
  const cargo = new Cargo(space, `${staging}/${space.name}`);
  // Only the host knows whether the run's value of an argument was given, and so outranks a corrected default.
  const given = Object.entries(plan.args).filter(([name]) => !plan.defaulted?.includes(name));
  for (const args of [
    { ...stored, ...plan.args },
    { ...plan.args, ...stored, ...Object.fromEntries(given) },
  ])
    await stageSteps({ ...plan, args, folder: space.runFolder }, cargo);
  // What the run has written since it began is newer than the client's file of that name.
  const written = new Set(shown.files.flatMap(({ path, version }) => (space.versions[path] === version ? [] : path)));
  for (const path of cargo.uploads.files)
    if (written.has(space.name + mirrorOf(path))) cargo.uploads.files.delete(path);
  await cargo.uploads.sendTo(space, call);
  space.keepsFiles ??= plan.keepsFiles;
  await noteJob(file, space);

  const settled = await resume();
  if ('thrown' in settled && failureOf(settled.thrown).code !== 'outcome_unknown')
    await noteJob(file, { ...asNoted, versions: space.versions });
  return resultOf(settled);
}
