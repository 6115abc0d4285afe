import { apiOf, type Outcome, type EffectContext } from '../effect-context.ts';

/** Archives the conversation of a captured round, if that was asked for. A failed round's stays where the user can find it. */
export async function archiveIfAsked(context: EffectContext, outcome: Outcome): Promise<Outcome> {
  const { request, conversation } = context.round;
  if (outcome.type !== 'answer.captured' || !request.modes?.archive) return outcome;
  const isArchived = !!conversation && (await context.provider.products.archive(apiOf(context), conversation.id));
  const warnings = [...(outcome.warnings ?? []), ...(isArchived ? [] : ['The conversation could not be archived.'])];
  return { ...outcome, answer: { ...outcome.answer, isArchived }, warnings };
}
