import type { LocalCommands } from '../client/caller.ts';
import type { Client } from '../client/index.ts';

/** The local commands, for a caller in this process. Their code is loaded when one is first used. */
export function localCommands(client: Client, signal: AbortSignal): LocalCommands {
  const dryRuns = () => import('./rounds/dry-run.ts');
  return {
    run: async (name, input, update = () => {}, own = signal) =>
      (await import('./index.ts')).runLocally(name, input, { client, signal: own, update }) as Promise<never>,
    dryRun: async (input) => (await dryRuns()).dryRun(input, client.configuration),
    prepareRun: async (name, input) =>
      (await import('../workflows/index.ts')).parseAndPrepareRun(name, input, client.configuration),
    fetchPages: async (urls, options) =>
      (await import('../client/web.ts')).fetcherFor({ client, signal }).fetchPages(urls, options),
    sourcesDryRun: async (input) => (await dryRuns()).sourcesDryRun(input, client.configuration),
  };
}
