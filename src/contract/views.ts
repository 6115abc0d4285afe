import { z } from 'zod';
import { stepSchema } from '../../machines/round/record.ts';
import { states } from '../../machines/round/state.ts';
import type { Failure } from './errors.ts';

const time = z.iso.datetime();

const failureView = z.object({
  code: z.string(),
  message: z.string(),
  hint: z.string(),
  details: z.record(z.string(), z.unknown()),
}) as z.ZodType<Failure>;

export const roundView = z.object({
  id: z.string(),
  provider: z.string(),
  profile: z.string(),
  state: z.enum(states),
  step: stepSchema,
  proof_status: z.enum([
    'response_proven',
    'not_submitted',
    'delivery_not_proven',
    'submitted_no_response_proof',
    'wrong_tab',
    'rate_limited',
  ]),
  proof: z.enum(['sentinel', 'stream_end']).nullable(),
  capture: z.enum(['stream', 'copy', 'dom']).nullable(),
  sent: z.enum(['no', 'yes', 'unknown']),
  conversation_url: z.string().nullable(),
  tab_id: z.int().nullable(),
  model: z.object({ requested: z.string().nullable(), observed: z.string().nullable() }),
  label: z.string().nullable(),
  key: z.string().nullable(),
  parent_id: z.string().nullable(),
  rollover: z.object({ from: z.string(), to: z.string().nullable() }).nullable(),
  output: z.string().nullable(),
  created_at: time,
  accepted_at: time.nullable(),
  ended_at: time.nullable(),
  /** Characters of the answer so far. */
  chars: z.int(),
  /** When a worker last looked at the page. */
  heartbeat_at: time.nullable(),
  /** Why an unfinished round is not moving. */
  waiting: z.object({ code: z.string(), message: z.string(), until: time.nullable() }).nullable(),
  warnings: z.array(z.string()),
  response: z.string().optional(),
  /** What there was of the answer when the round ended without proof. */
  partial_response: z.string().optional(),
  error: failureView.optional(),
});

export const changeView = z.object({
  id: z.string(),
  revision: z.int(),
  at: time,
  event: z.string(),
  state: z.enum(states),
  step: stepSchema,
  /** The problem's code, or the proof that a send did not land. */
  detail: z.string().nullable(),
});

export const receiptView = z.object({
  version: z.literal(1),
  round: roundView,
  sentinel: z.string(),
  prompt_sha256: z.string(),
  answer_sha256: z.string().nullable(),
  timeline: z.array(changeView),
  /** The hash of each file beside the receipt, by name. */
  files: z.record(z.string(), z.string()),
});

export const accountView = z.object({
  account: z.string(),
  profile: z.string(),
  provider: z.string(),
  running: z.int(),
  queued: z.int(),
  hold: z
    .object({ code: z.string(), message: z.string(), until: time.nullable(), round_id: z.string().nullable() })
    .nullable(),
});

export const engineView = z.object({
  version: z.string(),
  home: z.string(),
  socket: z.string(),
  /** Whether jobs are being taken: Redis answers, and a worker has lately finished one. */
  healthy: z.boolean(),
  supervisor: z.object({ pid: z.int().nullable() }),
  daemon: z.object({ pid: z.int() }),
  workers: z.array(z.object({ pid: z.int() })),
  redis: z.object({ pid: z.int().nullable(), connected: z.boolean() }),
  browser: z.object({ kind: z.enum(['managed', 'cdp']), connected: z.boolean(), pid: z.int().nullable() }),
  /** Rounds by state, and `set_aside` for the unreadable. Empty while Redis is away. */
  rounds: z.record(z.string(), z.int()),
});

export type RoundView = z.infer<typeof roundView>;
export type ChangeView = z.infer<typeof changeView>;
export type Receipt = z.infer<typeof receiptView>;
export type AccountView = z.infer<typeof accountView>;
export type EngineView = z.infer<typeof engineView>;
