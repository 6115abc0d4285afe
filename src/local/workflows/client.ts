import { resolve } from 'node:path';
import { misuse, SurfError } from '../../base/errors.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import { manifestOf, usageOf, writeClient, type ClientSource } from '../../playbooks/client.ts';
import { argumentsIn } from '../../playbooks/draft.ts';
import type { Recorded } from '../../playbooks/recording.ts';
import { clearWinner, rankRequests, readRequestNamed, requestLines } from '../../playbooks/requests.ts';
import { assertNoCredential, callLive, readManifest, rehearse } from '../../playbooks/verify-client.ts';
import { searchRootsOf } from '../../workflows/index.ts';
import { savedRequestOf } from '../../workflows/saved-operations.ts';
import type { LocalHandler } from '../handler.ts';
import { listRecordings, readRecording, type Reader } from './recordings.ts';
import { tracedRequestsOf } from './trace.ts';

type Input = ParsedInputOf<'playbook.client'>;

async function recordingFor({ name, op, from_record }: Input, reader: Reader): Promise<Recorded> {
  if (from_record) return readRecording(from_record, reader);
  if (!op) throw misuse('pb client', 'Give --op, or --from-record.');
  const newest = (await listRecordings(reader)).findLast(
    (info) => info.site === name && info.op === op && info.network,
  );
  if (!newest) throw new SurfError('nothing_recorded', `No recording of ${name} ${op} has a trace.`);
  return readRecording(newest.id, reader);
}

function derivedSource(input: Input, recording: Recorded): ClientSource {
  const { id, info, events } = recording;
  const requests = tracedRequestsOf(recording);
  const ranked = rankRequests(requests, events);
  const request = input.request_id ? readRequestNamed(input.request_id, requests, id) : clearWinner(ranked);
  if (ranked.length === 0 && !request)
    throw new SurfError('not_a_read', `${id} has no GET that succeeded, and only a read gets a client.`, {
      hint: 'Record the page as it loads its data, with --network.',
    });
  if (!request)
    throw new SurfError('bad_usage', `${id} has several requests that may be meant:${requestLines(ranked)}`, {
      hint: 'Name one with --request-id.',
    });
  const names = { playbook: input.name, op: input.op ?? info.op, source: `${id} ${request.id}` };
  return { ...request, ...names, declared: argumentsIn(events) };
}

export const client: LocalHandler<'playbook.client'> = async (input, { client: engine, signal }) => {
  const { action, name, op, out, live, arg, force } = input;
  const { paths } = engine;
  if (arg && !live) throw misuse('pb client', '--arg goes with --live.');
  if (action !== 'derive' && (input.from_record ?? input.request_id))
    throw misuse('pb client', '--from-record and --request-id go with derive.');
  if (action === 'verify') {
    const directory = resolve(name);
    const manifest = readManifest(directory);
    await assertNoCredential(manifest, directory);
    const sample = await rehearse(manifest, directory, signal);
    const stdout = live ? await callLive(manifest, directory, arg ?? [], signal) : sample;
    const execution = { live, requests: live ? 2 : 1, stdout };
    return { directory, manifest, usage: usageOf(manifest, directory), valid: true, execution };
  }
  if (!out || live) throw misuse('pb client', out ? '--live goes with verify.' : 'Give --out.');
  const roots = searchRootsOf(process.cwd(), paths, (words) => engine.warn(words));
  const manifest = await manifestOf(
    action === 'derive'
      ? derivedSource(input, await recordingFor(input, { client: engine, signal }))
      : savedRequestOf(name, op, roots),
  );
  await writeClient(manifest, out, force);
  return { directory: out, manifest, usage: usageOf(manifest, out) };
};
