import { withSentinel } from '../../../machines/round/sentinel.ts';
import type { DryRun } from '../../contract/rounds/dry-run.ts';
import { viewFile, type AskInput, type RoundPlan } from './plan.ts';

/** What a round, or a panel's rounds, would send. The message's sentinel is a sample: each round gets its own. */
export function dryRunOf(plans: RoundPlan[], asked: AskInput): DryRun {
  const { prompt, request } = plans[0]!;
  const { id: _, ...panel } = request.panel ?? {};
  return {
    dry_run: true,
    provider: request.provider,
    url: request.url,
    parent_id: request.parentId,
    output: request.output,
    ...(request.panel && { panel }),
    ...request.choice,
    sites: plans.map((plan) => ({ provider: plan.request.provider, ...plan.request.choice })),
    attachments: request.attachments.map(viewFile),
    modes: request.modes,
    follow_ups: asked.follow_up,
    prompt,
    prompt_chars: request.promptChars,
    prompt_sha256: request.promptHash,
    context: asked.context ?? null,
    sentinel: request.sentinel,
    message: withSentinel(prompt, request.sentinel),
  };
}
