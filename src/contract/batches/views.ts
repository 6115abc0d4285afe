import { z } from 'zod';
import { roundView } from '../rounds/views.ts';
import { jobFields } from '../views/job.ts';

export const formatSchema = z.enum(['csv', 'tsv', 'xlsx', 'jsonl']);

/** `missing`: the row has no round, because queueing was interrupted or the round has been deleted. */
export const rowStates = ['answered', 'running', 'queued', 'needs_human', 'failed', 'cancelled', 'missing'] as const;

export const batchView = z.object({
  id: z.string(),
  state: roundView.shape.state.describe('`captured` once every row is answered'),
  label: z.string(),
  title: z.string().describe('The start of the prompt, before it is filled in'),
  file: z.string().describe("The name of the rows' file"),
  sheet: z.string().optional().describe("In a workbook, the sheet's name"),
  output: z.string().nullable().describe('The file in which the answers are written'),
  columns: z.array(z.string()).describe('The columns that take the answers'),
  total: z.int().describe('How many rows are asked'),
  counts: z.record(z.enum(rowStates), z.int()),
  can_retry: z.int().describe('How many rows `retry` would ask again'),
  seconds_left: z.int().nullable().describe('At the pace of the latest rows. Null until there is a pace'),
  /** The rows that have failed, are cancelled or need a person, by cause. The most frequent comes first. */
  failures: z.array(
    z.object({
      code: z.string(),
      message: z.string(),
      hint: z.string(),
      count: z.int(),
      can_retry: z.int(),
      /** The first few. */
      rows: z.array(z.object({ line: z.int(), id: z.string() })),
    }),
  ),
  asked_by: jobFields.asked_by,
  created_at: jobFields.created_at,
  ended_at: jobFields.ended_at,
  waiting: jobFields.waiting,
  held_round: z.string().optional().describe('A round that `waiting` or `error` is true of'),
  warnings: z.array(z.string()),
  error: jobFields.error,
});

export const queuedBatch = batchView.extend({
  /** Whether an earlier run had queued any of it. */
  attached: z.boolean(),
  /** How many rows this run has asked: for the first time, anew, or again after a failure. */
  queued: z.int(),
  rounds: z.array(z.object({ line: z.int(), id: z.string(), key: z.string(), attached: z.boolean() })),
});

export const batchRehearsal = z.object({
  dry_run: z.literal(true),
  total: z.int(),
  /** How many rows this command has not asked before. */
  to_ask: z.int(),
  /** Each site that a row would go to, with its model and effort. */
  sites: z.array(z.string()),
  columns: z.array(z.string()),
  warnings: z.array(z.string()),
  /** Each prompt is shown without the context that follows it. */
  rounds: z.array(z.object({ line: z.int(), key: z.string(), label: z.string(), prompt: z.string() })),
});

export const rowView = z.object({
  line: z.int(),
  /** Its latest round. */
  id: z.string().nullable(),
  /** The start of its prompt. */
  title: z.string().optional(),
  state: z.enum(rowStates),
  code: z.string().optional(),
  answer: z.string().optional(),
});

export type Format = z.infer<typeof formatSchema>;
export type RowState = (typeof rowStates)[number];
export type BatchView = z.infer<typeof batchView>;
export type QueuedBatch = z.infer<typeof queuedBatch>;
export type BatchRehearsal = z.infer<typeof batchRehearsal>;
export type RowView = z.infer<typeof rowView>;
