import { isUtf8 } from 'node:buffer';
import { statSync } from 'node:fs';
import { z } from 'zod';
import { SENTINEL_FORM } from '../../../machines/round/sentinel.ts';
import { SurfError } from '../../base/errors.ts';
import { readValidated } from '../../base/json-file.ts';
import { CONTROL_CHARACTER } from '../../browser/hub/outgoing.ts';
import type { TrafficEvent } from '../../browser/traffic.ts';

// A site report is the file that `surf doctor --send` saves and `surf doctor --replay` reads.

const [FORMAT, VERSION] = ['surf-site-report', 1];
const MAX_FILE_MB = 64;

/** Bytes are written as text where they are text, so that a person can read them before sharing the file. */
const payload = z.codec(z.union([z.string(), z.strictObject({ base64: z.base64() })]), z.string(), {
  decode: (stored) => (typeof stored === 'string' ? Buffer.from(stored).toString('base64') : stored.base64),
  encode(base64) {
    const bytes = Buffer.from(base64, 'base64');
    return isUtf8(bytes) && !CONTROL_CHARACTER.test(bytes.toString()) ? bytes.toString() : { base64 };
  },
});

const id = z.string();
const event = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['armed', 'reset', 'gap', 'afterDraft']) }),
  z.object({ kind: z.enum(['torn', 'end', 'socketClosed']), id }),
  z.object({ kind: z.literal('request'), id, method: z.string(), url: z.url(), body: payload.optional() }),
  z.object({ kind: z.literal('response'), id, status: z.int(), isSized: z.boolean(), mimeType: z.string() }),
  z.object({ kind: z.literal('data'), id, bytes: payload }),
  z.object({ kind: z.literal('frame'), id, bytes: payload, isText: z.boolean(), at: z.number() }),
  z.object({ kind: z.literal('frameSent'), id, body: payload.optional() }),
]);

const reportSchema = z.object({
  format: z.literal(FORMAT, 'it is not a report that `surf doctor --send` saved'),
  version: z.literal(VERSION, `this surf reads only version ${VERSION}; a later one needs an upgrade`),
  /** The release that saved it. */
  surf: z.string(),
  provider: z.string(),
  sentinel: z.string().regex(SENTINEL_FORM),
  /** What the round gave: its answer and where that came from, or its error's code. */
  round: z.object({ answer: z.string().nullable(), capture: z.string().nullable(), error: z.string().nullable() }),
  traffic: z.array(event),
  /** The page once the round was over, as inert HTML. */
  page: z.string().nullable(),
});

export interface SiteReport extends Omit<z.output<typeof reportSchema>, 'format' | 'version' | 'traffic'> {
  traffic: TrafficEvent[];
}

export const reportText = (report: SiteReport): string =>
  `${JSON.stringify(reportSchema.encode({ format: FORMAT, version: VERSION, ...report }), null, 1)}\n`;

export function readReport(file: string): SiteReport {
  const hint = 'Give a file that this command saved: surf doctor --provider NAME --send';
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new SurfError('bad_usage', `There is no file ${file}.`, { hint });
  if (stats.size > MAX_FILE_MB * 2 ** 20)
    throw new SurfError('bad_usage', `${file} is larger than a report can be (${MAX_FILE_MB} MB).`, { hint });
  try {
    return readValidated(file, reportSchema) as SiteReport;
  } catch (error) {
    throw error instanceof SurfError ? new SurfError(error.code, error.message, { hint, details: { file } }) : error;
  }
}
