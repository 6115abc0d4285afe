import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { failureOf, SurfError } from '../../base/errors.ts';
import type { Call } from '../services.ts';

const CAPTURE_MS = 5000;

/** The same failure, with a picture of its tab and that tab's latest errors, where those can be had. */
export async function withEvidence(error: unknown, call: Call, tab_id: number, reveal = false): Promise<unknown> {
  const output = join(tmpdir(), `surf-error-${Date.now()}-${crypto.randomUUID().slice(0, 8)}.png`);
  const found = await call.run('page.evidence', { tab_id, output, reveal, timeout: CAPTURE_MS }).catch(() => undefined);
  if (!found) return error;
  const { code, message, hint, details } = failureOf(error);
  const lines = [`Screenshot: ${found.screenshot ?? 'the page gave none'}`, ...found.console];
  return new SurfError(code, [message, ...lines].join('\n'), { hint, details: { ...details, ...found } });
}
