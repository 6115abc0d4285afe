import { SurfError } from '../../base/errors.ts';
import { writePrivately } from '../../base/files.ts';
import { harOf } from '../../browser/sessions/inspect/har.ts';
import type { RequestDetail } from '../../contract/page/logs-views.ts';
import { warningsIn } from '../../playbooks/draft.ts';
import type { Recorded, TracedRequest } from '../../playbooks/recording.ts';
import type { LocalHandler } from '../handler.ts';
import { readRecording } from './recordings.ts';

export function tracedRequestsOf({ id, info, requests }: Recorded): TracedRequest[] {
  if (!info.network)
    throw new SurfError('nothing_recorded', `${id} was recorded without --network, so it has no trace.`);
  return requests.toSorted((one, other) => one.time.localeCompare(other.time));
}

const detailOf = ({ headers, body, ...request }: TracedRequest): RequestDetail => ({
  ...request,
  failure: null,
  initiator: null,
  status_text: '',
  protocol: '',
  wait_ms: null,
  request_headers: headers,
  request_body: body,
  response_headers: {},
  body: null,
  body_encoding: 'utf8',
  body_state: 'skipped',
});

export const trace: LocalHandler<'playbook.trace'> = async ({ from_record, har: path }, call) => {
  const recording = await readRecording(from_record, call);
  const requests = tracedRequestsOf(recording);
  const text = `${JSON.stringify(harOf(requests.map(detailOf)), null, 2)}\n`;
  await writePrivately(path, text);
  const warnings = warningsIn(recording.events);
  return { path, format: 'har', count: requests.length, bytes: Buffer.byteLength(text), warnings };
};
