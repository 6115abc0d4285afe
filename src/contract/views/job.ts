import { z } from 'zod';
import type { Failure } from '../../base/errors.ts';

export const time = z.iso.datetime();

export const failureView = z.object({
  code: z.string(),
  message: z.string(),
  hint: z.string(),
  details: z.record(z.string(), z.unknown()),
}) as z.ZodType<Failure>;

/** The fields that the views of a round, a panel and a run share. */
export const jobFields = {
  label: z.string().nullable().describe('From `--label`'),
  key: z.string().nullable().describe('From `--key`'),
  asked_by: z.string().optional().describe("Who asked: the interface, after the credential's label if there was one"),
  created_at: time.describe('When it was queued'),
  ended_at: time.nullable().describe('When it was captured, failed or was cancelled'),
  waiting: z
    .object({ code: z.string(), message: z.string(), until: time.nullable() })
    .nullable()
    .describe('Why an unfinished round is not moving'),
  error: failureView.optional().describe('Why it failed or needs a person'),
};
