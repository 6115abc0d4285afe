import { SurfError } from '../../base/errors.ts';
import type { FileSet } from '../../base/files.ts';
import type { FileFormat, StoredRound } from '../../contract/rounds/file-formats.ts';
import { eventsOf, heartbeatOf } from './heartbeat.ts';
import { commonFields, metaOf, textsOf } from './meta.ts';
import { optionsSchema, sidecarsOf, type Options } from './options.ts';
import { siteOf, withSiteInFieldNames } from './site-names.ts';
import { verdictOn, type Verdict } from './verdict.ts';

export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

function receiptOf(options: Options, stored?: StoredRound) {
  const common = commonFields(options, stored);
  return withSiteInFieldNames(options.provider, {
    schema: 'surf.webgpt_submit_receipt.v1',
    status: common.sent === 'yes' ? `submitted_to_${siteOf(options.provider)}` : 'prepared_prompt',
    ...common,
    receipt_at: stored?.view.accepted_at ?? stored?.view.created_at ?? null,
  });
}

function sidecars(options: Options, stored: StoredRound, verdict: Verdict | undefined): FileSet {
  // A message that another program sent has no text here, and that program's copy of it stays.
  const submitted: FileSet = options.submitted && stored.message ? [[options.submitted, `${stored.message}\n`]] : [];
  if (!options.receipt) return options.cursor ? submitted : [];
  const { inflight, heartbeat, events } = sidecarsOf(options);
  const receipt = receiptOf(options, stored);
  const status = (stored.view.ended_at && verdict?.status) || receipt.status;
  const lines = eventsOf(stored).map((event) => `${JSON.stringify(event)}\n`);
  return [
    ...submitted,
    [options.receipt, jsonText(receipt)],
    [inflight, jsonText({ ...receipt, schema: 'surf.webgpt_inflight.v1', status })],
    [events, lines.join('')],
    [heartbeat, jsonText(heartbeatOf(options, stored))],
  ];
}

/** A round's files, in order. The meta is removed first and written last, so the files beside a meta are its own. */
function filesOf(options: Options, stored: StoredRound): FileSet {
  const verdict = verdictOn(options, stored);
  const { raw, clean } = verdict ? textsOf(stored, verdict) : { raw: null, clean: null };
  const answer: FileSet = [
    [options.raw, raw],
    [options.output, clean],
  ];
  const kept = options.replaces ? answer : answer.filter(([, text]) => text);
  const beside = sidecars(options, stored, verdict);
  if (!verdict) return [[options.meta, null], ...kept, ...beside];
  return [...kept, ...beside, [options.meta, jsonText(metaOf(options, verdict, stored))]];
}

export const webgptFiles: FileFormat = (given) => {
  const { data: options, error } = optionsSchema.safeParse(given);
  if (!options) throw new SurfError('bad_usage', `The files' option ${error.issues[0]?.path.join('.')} is not valid.`);
  return (stored) => filesOf(options, stored);
};

/** The files of a command that was refused before it had a round. Any earlier answer stays. */
export function refusalFiles(options: Options): FileSet {
  const receipt: FileSet = options.receipt ? [[options.receipt, jsonText(receiptOf(options))]] : [];
  return [...receipt, [options.meta, jsonText(metaOf(options, verdictOn(options)!))]];
}
