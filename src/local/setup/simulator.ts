import { once } from 'node:events';
import { findBrowser } from '../../home/programs.ts';
import type { Simulator, SimulatorOptions } from '../../simulator/index.ts';
import type { LocalHandler } from '../handler.ts';
import { startScratchBrowser, type ScratchBrowser } from '../scratch-browser.ts';

export interface Simulated extends ScratchBrowser {
  site: Simulator;
}

/** Starts the simulator and a throwaway browser, in which every site leads to it and no other host resolves. */
export async function simulate(chrome: string | null, options: SimulatorOptions, headed = false): Promise<Simulated> {
  const program = findBrowser(chrome);
  const site = await (await import('../../simulator/index.ts')).startSimulator(options);
  try {
    const browser = await startScratchBrowser({
      program,
      display: headed ? 'screen' : 'headless',
      flags: site.browserFlags,
    });
    return { ...browser, site, [Symbol.asyncDispose]: () => browser[Symbol.asyncDispose]().then(() => site.close()) };
  } catch (error) {
    await site.close();
    throw error;
  }
}

export const sim: LocalHandler<'sim'> = async ({ skin, headed }, { client, signal, update }) => {
  await using simulated = await simulate(client.configuration.settings.chrome, { skin, tokenDelayMs: 20 }, headed);
  simulated.site.events.on('send', ({ text }) => update({ received: text }));
  update({ cdp_url: simulated.cdpUrl });
  if (!signal.aborted) await once(signal, 'abort');
  return {};
};
