import { withSentinel } from '../../../machines/round/sentinel.ts';
import { asksPanel } from '../../contract/ids.ts';
import { parseInput } from '../../contract/parse-input.ts';
import { roundCommands as commands } from '../../contract/rounds/index.ts';
import { planPanel } from '../../engine/panels/plan.ts';
import { planRound, planSources, viewFile } from '../../engine/rounds/plan.ts';
import { useSitesOf } from '../../engine/sites/abilities.ts';
import { pathsOf } from '../../home/paths.ts';
import type { Configuration } from '../../home/settings.ts';

/** What `ask` or `follow` would queue. The message's sentinel is a sample: each round gets its own. */
export function dryRun(name: 'ask' | 'follow', input: unknown, configuration: Configuration) {
  const { settings } = configuration;
  useSitesOf(pathsOf(configuration));
  const asked = name === 'ask' ? parseInput(commands.ask, input) : parseInput(commands.follow, input);
  const isPanel = name === 'ask' && asksPanel(asked);
  const { prompt, request } = isPanel ? planPanel('', asked, settings)[0]![1] : planRound(asked, settings);
  const { id: _, ...panel } = request.panel ?? {};
  return {
    dry_run: true,
    provider: request.provider,
    url: request.url,
    parent_id: request.parentId,
    output: request.output,
    ...(isPanel && { panel }),
    ...request.choice,
    attachments: request.attachments.map(viewFile),
    modes: request.modes,
    follow_ups: (input as { follow_up?: string[] }).follow_up,
    prompt,
    prompt_chars: request.promptChars,
    prompt_sha256: request.promptHash,
    context: asked.context ?? null,
    sentinel: request.sentinel,
    message: withSentinel(prompt, request.sentinel),
  };
}

/** What `sources` would add. */
export function sourcesDryRun(input: unknown, configuration: Configuration) {
  const { settings } = configuration;
  useSitesOf(pathsOf(configuration));
  const { request } = planSources(parseInput(commands.sources, input), settings);
  return { dry_run: true, url: request.url, files: request.attachments.map(viewFile) };
}
