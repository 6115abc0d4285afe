import { asksPanel } from '../../contract/ids.ts';
import { parseInput } from '../../contract/parse-input.ts';
import type { DryRun } from '../../contract/rounds/dry-run.ts';
import { roundCommands as commands } from '../../contract/rounds/index.ts';
import { planPanel } from '../../engine/panels/plan.ts';
import { dryRunOf } from '../../engine/rounds/dry-run.ts';
import { planRound, planSources, viewFile } from '../../engine/rounds/plan.ts';
import { useSitesOf } from '../../engine/sites/abilities.ts';
import { pathsOf } from '../../home/paths.ts';
import { askDefaultsOf, type Configuration } from '../../home/settings.ts';

/** What `ask` would queue. */
export async function dryRun(input: unknown, configuration: Configuration): Promise<DryRun> {
  const { home, given, sources } = configuration;
  // An MCP server or a typed client may have read config.json long ago.
  const own = Object.fromEntries(Object.entries(given).filter(([name]) => sources[name] !== 'config.json'));
  const settings = { ...configuration.settings, ...(await askDefaultsOf(home, own)) };
  useSitesOf(pathsOf(configuration));
  const asked = parseInput(commands.ask, input);
  const plans = asksPanel(asked)
    ? planPanel('', asked, settings).map(([, plan]) => plan)
    : [planRound(asked, settings)];
  return dryRunOf(plans, asked);
}

/** What `sources` would add. */
export function sourcesDryRun(input: unknown, configuration: Configuration) {
  const { settings } = configuration;
  useSitesOf(pathsOf(configuration));
  const { request } = planSources(parseInput(commands.sources, input), settings);
  return { dry_run: true, url: request.url, files: request.attachments.map(viewFile) };
}
