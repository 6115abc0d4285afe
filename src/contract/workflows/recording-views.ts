import { z } from 'zod';
import { draftView } from '../page/recording.ts';
import { fields, indented, paragraphs, table } from '../text.ts';

export const RECORD_ID = /^rec-\d+-[\da-f]{8}$/;

export const recordInfo = z.object({
  id: z.string(),
  site: z.string(),
  op: z.string(),
  status: z.enum(['recording', 'paused', 'stopped', 'draft_created']),
  watch: z.boolean(),
  network: z.boolean(),
  include_input_values: z.boolean(),
  /** The session that started it. Another's commands are left out. */
  session: z.string().nullable(),
  tab_id: z.int(),
  target_id: z.string(),
  profile: z.string(),
  started_at: z.string(),
  /** When it pauses by itself. */
  pauses_at: z.string(),
  stopped_at: z.string().nullable(),
  /** What `stop --draft` was told, so that `save` makes the same operation. */
  choices: z.object({ read: z.boolean().optional(), request_id: z.string().optional() }),
});
export type RecordInfo = z.infer<typeof recordInfo>;

const recordView = recordInfo.omit({ target_id: true, choices: true }).extend({
  steps: z.int(),
  /** The requests that a read could repeat, the likeliest first. */
  requests: z.array(z.object({ id: z.string(), method: z.string(), url: z.string(), score: z.int() })),
  warnings: z.array(z.string()),
});
export type RecordView = z.infer<typeof recordView>;

export const recordOutput = z.object({
  status: z.enum([...recordInfo.shape.status.options, 'idle', 'discarded']).optional(),
  record: recordView.optional(),
  draft: draftView.optional(),
  discarded: z.string().optional(),
  records: z.array(recordView).optional(),
});

const LISTED_REQUESTS = 10;

export const warningsText = (warnings: string[]): string => warnings.map((text) => `Note: ${text}`).join('\n');

export function recordText({ record, draft, discarded, records }: z.infer<typeof recordOutput>): string {
  if (discarded) return `Discarded ${discarded}.`;
  if (records) {
    const rows = records.map(({ id, site, op, status, steps }) => [id, site, op, status, String(steps)]);
    return table([['RECORD', 'SITE', 'OP', 'STATUS', 'STEPS'], ...rows]);
  }
  if (!record) return 'Nothing is being recorded.';
  const { id, site, op, status, tab_id, steps, requests, stopped_at } = record;
  const listed = requests.slice(0, LISTED_REQUESTS).map((one) => [one.id, one.method, one.url]);
  return paragraphs(
    fields({ record: id, operation: `${site} ${op}`, status, tab: tab_id, steps }),
    listed.length > 0 && `Requests, the likeliest first:\n${indented(table(listed))}`,
    draft && `Draft:\n${indented(JSON.stringify(draft.operation, null, 2))}`,
    warningsText((draft ?? record).warnings),
    !!stopped_at && `Save it: surf pb save --from-record ${id}`,
  );
}
