import { z } from 'zod';
import { oneLine } from '../text.ts';

const decision = z.object({
  label: z.string(),
  probability: z.number(),
  probabilities: z.record(z.string(), z.number()),
  confidence: z.number(),
});

const candidate = z.object({
  id: z.string(),
  /** The same as `id`. */
  ref: z.string(),
  role: z.string(),
  name: z.string(),
  type: z.string(),
  text: z.string(),
  state: z.object({ checked: z.boolean().optional(), selected: z.boolean().optional() }).optional(),
  /** The model was shown its icon. */
  tile: z.literal(true).optional(),
});
export type CandidateView = z.infer<typeof candidate>;

const chunk = z.object({ id: z.string(), text: z.string(), refs: z.array(z.string()) });

/** Who decided, and what that took. */
export const providerUse = z.object({
  provider: z.string(),
  model: z.string(),
  providerCalls: z.int(),
  providerLatencyMs: z.int(),
  usage: z.object({ input_tokens: z.int(), output_tokens: z.int() }),
});
export type ProviderUse = z.infer<typeof providerUse>;

const result = providerUse.extend({ tab_id: z.int() });
const vision = z.object({ tiles: z.int(), skipped: z.int() }).optional();

const found = z.object({
  status: z.enum(['found', 'uncertain']),
  candidate: candidate.nullable(),
  /** The decision with the probabilities of links to one address added up. */
  decision,
  logicalCandidate: z.object({ id: z.string(), refs: z.array(z.string()) }).nullable(),
  concreteDecision: decision,
  /** The likeliest controls, if none was found. */
  alternatives: z.array(candidate.extend({ probability: z.number() })),
  appliedThreshold: z.number(),
});
export type Found = z.infer<typeof found>;
export const findView = found.extend({ ...result.shape, vision });

const verification = z.object({
  status: z.enum(['satisfied', 'not_satisfied', 'uncertain']),
  /** Null if no model was asked, and the page does not state the claim or its opposite. */
  decision: decision.nullable(),
  evidence: chunk.nullable(),
  appliedThreshold: z.number(),
});
export type Verification = z.infer<typeof verification>;
export const verifyView = verification.extend(result.shape);

const filtered = z.object({
  status: z.enum(['filtered', 'uncertain']),
  chunks: z.array(chunk.extend({ relevance: z.number() })),
  omittedCount: z.int(),
  candidates: z.array(candidate),
  page: z.object({ origin: z.string(), title: z.string(), readyState: z.string(), modals: z.array(z.string()) }),
  appliedThreshold: z.number(),
});
export type Filtered = z.infer<typeof filtered>;
export const filterView = filtered.extend(result.shape);

const traceRow = z.object({
  step: z.int(),
  kind: z.enum(['scroll', 'wait', 'nav', 'click', 'fill']),
  /** Its label in the menu, such as `scroll:down_600`. */
  action: z.string(),
  ref: z.string().optional(),
  name: z.string().optional(),
  slot: z.string().optional(),
  tile: z.literal(true).optional(),
  appliedThreshold: z.number(),
  logicalProbability: z.number(),
  result: z.enum(['executed', 'stale', 'failed']),
});
export type TraceRow = z.infer<typeof traceRow>;

const acted = z.object({
  status: z.enum(['complete', 'stopped']),
  stopReason: z.enum([
    'complete',
    'uncertain',
    'prerequisite_blocked',
    'step_budget',
    'time_budget',
    'no_progress',
    'stale_observation',
    'action_failed',
    'outcome_unknown',
    'decision_failed',
    'verification_failed',
  ]),
  /** Why it stopped, for a person. */
  message: z.string(),
  trace: z.array(traceRow),
  /** The last choice of an action, if that was not taken. */
  decision: decision.optional(),
  appliedThreshold: z.number().optional(),
  verification: verification.optional(),
  errorCode: z.string().optional(),
  vision,
});
export type Acted = z.infer<typeof acted>;
export const actView = acted.extend(result.shape);

const figure = (probability: number): string => probability.toFixed(2);

const candidateLine = ({ ref, role, name, text, tile }: CandidateView): string =>
  oneLine(`${ref} ${role} ${JSON.stringify(name)}${tile ? ' (by its icon)' : ''}${text && ` — ${text.slice(0, 80)}`}`);

const deciderLine = ({ provider, model, providerCalls, providerLatencyMs }: ProviderUse): string =>
  providerCalls === 0 && provider === 'local'
    ? 'Decided by words alone, with no model.'
    : `${provider} ${model}: ${providerCalls} ${providerCalls === 1 ? 'call' : 'calls'}, ${providerLatencyMs} ms`;

export const findText = (output: z.infer<typeof findView>): string =>
  [
    output.candidate
      ? `found (${figure(output.decision.probability)}): ${candidateLine(output.candidate)}`
      : `uncertain: no control ${output.provider === 'local' ? '' : 'in view '}reached ${output.appliedThreshold}.`,
    ...output.alternatives.map((one) => `  ${figure(one.probability)} ${candidateLine(one)}`),
    deciderLine(output),
  ].join('\n');

export const verifyText = (output: z.infer<typeof verifyView>): string =>
  [
    `${output.status}${output.decision ? ` (${output.decision.label}: ${figure(output.decision.probability)})` : ''}`,
    ...(output.evidence ? [`Evidence: ${oneLine(output.evidence.text)}`] : []),
    deciderLine(output),
  ].join('\n');

export const filterText = (output: z.infer<typeof filterView>): string =>
  [
    `${output.status}: ${output.chunks.length} of ${output.chunks.length + output.omittedCount} regions`,
    ...output.chunks.map(({ text, relevance }) => `(${figure(relevance)}) ${oneLine(text)}`),
    ...output.candidates.map((one) => candidateLine({ ...one, text: '' })),
    deciderLine(output),
  ].join('\n');

const traceLine = ({ step, action, name, result: outcome, logicalProbability, appliedThreshold }: TraceRow): string =>
  `${step}. ${action}${name ? ` ${JSON.stringify(name)}` : ''}: ${outcome} (${figure(logicalProbability)}, needed ${appliedThreshold})`;

export const actText = (output: z.infer<typeof actView>): string =>
  [
    `${output.status === 'complete' ? 'complete' : `stopped (${output.stopReason})`}: ${output.message}`,
    ...output.trace.map(traceLine),
    deciderLine(output),
  ].join('\n');
