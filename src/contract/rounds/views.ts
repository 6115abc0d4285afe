import { z } from 'zod';
import { stepSchema } from '../../../machines/round/record.ts';
import { roundActions, states } from '../../../machines/round/state.ts';
import { jobFields, time } from '../views/job.ts';

/** A round as every interface shows it. The fields' descriptions go into the command reference. */
export const roundView = z.object({
  id: z.string().describe("The round's id"),
  provider: z.string().describe('The site'),
  profile: z.string().describe('The browser profile that it runs in'),
  state: z.enum(states).describe('Where it stands'),
  step: stepSchema.describe("The machine's own state"),
  proof_status: z
    .enum([
      'response_proven',
      'not_submitted',
      'delivery_not_proven',
      'submitted_no_response_proof',
      'wrong_tab',
      'rate_limited',
    ])
    .describe('How much is proven'),
  proof: z.enum(['sentinel', 'stream_end', 'artifact']).nullable().describe('What shows that the answer is whole'),
  capture: z.enum(['stream', 'copy', 'dom', 'stored']).nullable().describe('Where the answer was taken from'),
  fallback: z
    .array(z.string())
    .default([])
    .describe('The parts of the page that no known selector found, and that were found by role and structure'),
  sent: z.enum(['no', 'yes', 'unknown']).describe('Whether the site has the prompt'),
  conversation_url: z.string().nullable().describe("The conversation's lasting address"),
  tab_id: z.int().nullable().describe('Its tab, as `tab.list` numbers it'),
  focus_changed: z
    .boolean()
    .nullable()
    .describe('For a round in a named tab, whether the front tab or window changed while it ran'),
  model: z
    .object({ requested: z.string().nullable(), observed: z.string().nullable() })
    .describe('The model that was asked for, and the one that answered'),
  effort: z
    .object({ requested: z.string().nullable(), observed: z.string().nullable() })
    .describe('The effort that was asked for, and the one that the picker showed at the send'),
  picker: z
    .object({ label: z.string().nullable(), model: z.string().nullable() })
    .nullable()
    .describe("At the send, the label of the site's model picker and, if it was opened, the model ticked in it"),
  attachments: z
    .array(z.object({ name: z.string(), bytes: z.int(), sha256: z.string() }))
    .describe('The files that go with the prompt'),
  title: z.string().describe('The start of the prompt, on one line'),
  label: jobFields.label,
  key: jobFields.key,
  asked_by: jobFields.asked_by,
  parent_id: z.string().nullable().describe('The round that it follows'),
  panel_id: z.string().optional().describe('The panel of which it is a member or the judge'),
  rollover: z
    .object({ from: z.string(), to: z.string().nullable() })
    .nullable()
    .describe('The full conversation that it left, and the new one'),
  output: z.string().nullable().describe('From `--output`, as an absolute path'),
  created_at: jobFields.created_at,
  accepted_at: time.nullable().describe('When the site took the prompt'),
  ended_at: jobFields.ended_at,
  chars: z.int().describe('Characters of the answer so far'),
  heartbeat_at: time.nullable().describe('When a worker last looked at the page'),
  waiting: jobFields.waiting,
  actions: z.array(z.enum(roundActions)).optional().describe('What can work on it now, the likeliest remedy first'),
  artifacts: z
    .array(
      z.object({
        name: z.string(),
        kind: z.enum(['image', 'file', 'report']),
        type: z.string().nullable(),
        label: z.string().optional(),
        bytes: z.int(),
        sha256: z.string(),
      }),
    )
    .default([])
    .describe('The images, files and report that came with the answer, as stored'),
  citations: z
    .array(z.object({ url: z.string(), title: z.string().nullable() }))
    .optional()
    .describe("The pages that the answer cites, if the site's stream named any"),
  modes: z.array(z.string()).default([]).describe('Its tools and modes, such as `search`, `work` or `temporary`'),
  archived: z.boolean().optional().describe('With `--archive`, whether the conversation was archived'),
  continued_in: z
    .string()
    .optional()
    .describe('The round that asks for the rest of its cut-off answer, or for a repair'),
  warnings: z.array(z.string()).describe('Caveats about the round or its answer'),
  response: z.string().optional().describe("Once captured, the answer's Markdown without the sentinel; not in lists"),
  value: z
    .unknown()
    .optional()
    .describe('With `--schema` or `--extract`, the JSON value or the code that the answer has; not in lists'),
  value_text: z.string().optional().describe('The value as it was written, which is what is printed and saved'),
  partial_response: z.string().optional().describe('What there was of the answer when the round ended without proof'),
  error: jobFields.error,
});

export const roundSummary = z.object({
  total: z.int(),
  states: z.record(z.string(), z.int()),
  codes: z.record(z.string(), z.int()),
  /** With `--output-dir`. */
  index: z.string().optional(),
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

/** The file beside a receipt that has the round's value, if one was asked for. */
export const VALUE_FILE = 'value.txt';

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

export type RoundView = z.infer<typeof roundView>;
export type ChangeView = z.infer<typeof changeView>;
export type Receipt = z.infer<typeof receiptView>;
export type RoundSummary = z.infer<typeof roundSummary>;
