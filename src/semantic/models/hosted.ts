import { z } from 'zod';
import type { HostedProvider } from './credentials.ts';
import { invalidReply, postJson, refusal, type Endpoint } from './endpoint.ts';
import type { DecisionModel, DecisionReply, DecisionRequest } from './types.ts';
import { assertWithinLimits, hasSameKeys, mapValues } from './validate.ts';

/** How far from 1 a question's probabilities may sum, with room for the rounding of floats. */
const SUM_TOLERANCE = 0.01 + 1e-9;

const fraction = z.number().min(0).max(1);
const tokens = z.int().nonnegative();
const replySchema = z.object({
  answers: z.record(
    z.string(),
    z.object({
      type: z.literal('choice'),
      choice: z.string(),
      confidence: fraction,
      probabilities: z.record(z.string(), fraction),
    }),
  ),
  usage: z.object({ input_tokens: tokens, output_tokens: tokens }),
});
const envelopeSchema = z.object({ success: z.boolean(), result: z.unknown().optional() });

function requestBody(model: string, { state, questions, images = [] }: DecisionRequest): object {
  const encoded = images.map((png) => ({ content_type: 'image/png', base64: Buffer.from(png).toString('base64') }));
  return {
    model,
    state,
    questions: mapValues(questions, ({ instructions, choices }) => ({
      type: 'choice',
      instructions,
      criteria: choices,
    })),
    ...(images.length > 0 && { images: encoded }),
  };
}

/** The result inside Cloudflare's envelope. */
function unwrap(endpoint: Endpoint, body: unknown): unknown {
  const envelope = envelopeSchema.safeParse(body).data;
  if (!envelope) throw invalidReply(endpoint, 'it does not say whether the call succeeded');
  if (!envelope.success) throw refusal(endpoint, 200, body);
  return envelope.result;
}

/** Checks a reply: it answers exactly the questions asked, and each answer is the likeliest of exactly our labels. */
function readReply<Key extends string>(
  body: unknown,
  { questions }: DecisionRequest<Key>,
  endpoint: Pick<Endpoint, 'model'>,
): DecisionReply<Key> {
  const reply = replySchema.safeParse(body).data;
  if (!reply) throw invalidReply(endpoint, 'it has no well-formed answers and usage');
  if (!hasSameKeys(reply.answers, questions)) throw invalidReply(endpoint, 'it answers other questions');
  const decisions = mapValues(questions, ({ choices }, key) => {
    const { choice: label, confidence, probabilities } = reply.answers[key]!;
    if (!hasSameKeys(probabilities, choices) || !Object.hasOwn(choices, label))
      throw invalidReply(endpoint, `"${key}" has other labels than those offered`);
    const [all, probability] = [Object.values(probabilities), probabilities[label]!];
    if (Math.abs(all.reduce((sum, one) => sum + one) - 1) > SUM_TOLERANCE)
      throw invalidReply(endpoint, `the probabilities of "${key}" do not sum to 1`);
    if (probability < Math.max(...all)) throw invalidReply(endpoint, `"${key}" does not pick its likeliest label`);
    return { label, probability, probabilities, confidence };
  });
  return { decisions, usage: { inputTokens: reply.usage.input_tokens, outputTokens: reply.usage.output_tokens } };
}

/** A model of TypeSafe or Cloudflare. Both speak one format, which Cloudflare wraps in an envelope. */
export function hostedModel(provider: HostedProvider, endpoint: Endpoint): DecisionModel {
  const model: DecisionModel = {
    provider,
    model: endpoint.model,
    takesImages: provider === 'cloudflare',
    async decide(request, signal) {
      assertWithinLimits(request, model);
      const body = await postJson(endpoint, requestBody(endpoint.model, request), signal);
      const reply = provider === 'cloudflare' ? unwrap(endpoint, body) : body;
      return { ...readReply(reply, request, endpoint), hasRealProbabilities: true };
    },
  };
  return model;
}
