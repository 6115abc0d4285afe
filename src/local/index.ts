import { withSentinel } from '../../machines/round/sentinel.ts';
import { useSitesOf } from '../engine/sites/abilities.ts';
import { planPanel } from '../engine/panels/plan.ts';
import { planRound, planSources, viewFile } from '../engine/rounds/plan.ts';
import { parseInput } from '../contract/parse-input.ts';
import type { Command } from '../contract/define.ts';
import { asksPanel } from '../contract/ids.ts';
import { commands, type CommandName, type LocalCommandName } from '../contract/index.ts';
import { pathsOf } from '../home/paths.ts';
import type { Configuration } from '../home/settings.ts';
import type { LibraryCommand } from '../workflows/library.ts';
import { cdp } from './cdp.ts';
import { completion } from './completion.ts';
import type { LocalCall, LocalHandler } from './context.ts';
import { demo } from './demo.ts';
import { doctor } from './doctor.ts';
import { buildExtension, install, isExtensionFresh, reloadExtension, setup, uninstall } from './extension/install.ts';
import { config, down, logs } from './home.ts';
import { service } from './service.ts';
import { sim } from './simulator.ts';
import { skills } from './skills.ts';
import { verify } from './verify.ts';

export { providerNames } from '../providers/index.ts';
export { useSitesOf };
export { queueBatch } from './batch.ts';
export { readBatch } from './batch-file.ts';

/** `mcp` is served by the command line, and the workflow library's commands by `src/workflows`. */
const handlers: { [Name in Exclude<LocalCommandName, LibraryCommand | 'mcp'>]: LocalHandler<Name> } = {
  cdp,
  completion,
  config,
  demo,
  doctor,
  down,
  'extension.build': buildExtension,
  'extension.fresh': isExtensionFresh,
  'extension.reload': reloadExtension,
  install,
  logs,
  service,
  setup,
  sim,
  skills,
  uninstall,
  verify,
};

export const commandNamed = (name: CommandName): Command => commands[name];

export async function runLocally(name: CommandName, input: unknown, call: LocalCall<unknown>): Promise<unknown> {
  const { client } = call;
  if (name in handlers)
    return handlers[name as keyof typeof handlers](parseInput(commandNamed(name), input) as never, call);
  const { runLibraryCommand } = await import('../workflows/index.ts');
  return runLibraryCommand(name as LibraryCommand, input, process.cwd(), client.paths.home, (words) =>
    client.warn(words),
  );
}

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
