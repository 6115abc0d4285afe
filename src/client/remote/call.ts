import { tmpdir } from 'node:os';
import { mirrorOf } from '../../base/client-paths.ts';
import { mintRoundId } from '../../contract/ids.ts';
import { mapPaths } from '../../contract/map-paths.ts';
import { assertPermitted } from '../../home/access/index.ts';
import { awaitedJobFile } from './job-files.ts';
import { resultOf, send, type RemoteCall } from './send.ts';

function involvesFiles(call: RemoteCall): boolean {
  const { command, input } = call;
  let hasPath = false;
  mapPaths(command, input, (path) => ((hasPath = true), path));
  const hasUndeclared = command === 'files' || !!(input.prepared ?? input.file_set ?? input.otherwise);
  return hasPath || hasUndeclared || !!awaitedJobFile(call);
}

/** Runs a command on the host. The code that moves files is loaded only for a call that has any. */
export async function callRemotely(call: RemoteCall): Promise<unknown> {
  // The host sees this machine's files only as copies, so a policy on files is applied here.
  await assertPermitted(call.client.configuration, call.command, call.input);
  if (call.command === 'resume' && call.input.prepared) return (await import('./correction.ts')).resumeCorrected(call);
  const space = mintRoundId();
  const temporary = space + mirrorOf(tmpdir());
  const withFiles = () => import('./with-files.ts');
  if (involvesFiles(call)) return (await withFiles()).callWithFiles(call, space, temporary);
  const settled = await send(call, { spaces: [space], temporary });
  if (settled.files.length > 0) await (await withFiles()).receiveTemporaryFiles(call, space, settled.files);
  return resultOf(settled);
}
