import { apiOf } from './artifacts.ts';
import type { Outcome, Scene } from '../scene.ts';

/** Only once the answer has passed every check: a round that fails leaves its conversation where the person can find it. */
export async function archiveIfAsked(scene: Scene, outcome: Outcome): Promise<Outcome> {
  const { request, conversation } = scene.round;
  if (outcome.type !== 'answer.captured' || !request.modes?.archive) return outcome;
  const isArchived = !!conversation && (await scene.provider.products.archive(apiOf(scene), conversation.id));
  const warnings = [...(outcome.warnings ?? []), ...(isArchived ? [] : ['The conversation could not be archived.'])];
  return { ...outcome, answer: { ...outcome.answer, isArchived }, warnings };
}
