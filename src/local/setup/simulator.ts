import { once } from 'node:events';
import { chromeAddress } from '../../browser/links/chrome.ts';
import { linkTimes } from '../../browser/links/link.ts';
import { findBrowser } from '../../home/programs.ts';
import type { Simulator, SimulatorOptions } from '../../simulator/index.ts';
import type { LocalHandler } from '../handler.ts';
import { startScratchBrowser } from '../scratch-browser.ts';

/** Starts the simulator. In a browser with its `browserFlags`, every site leads to it and no other host resolves. */
export async function simulate(options: SimulatorOptions): Promise<AsyncDisposable & { site: Simulator }> {
  const site = await (await import('../../simulator/index.ts')).startSimulator(options);
  return { site, [Symbol.asyncDispose]: () => site.close() };
}

/** Its browser has a port, which is what the command is for. That browser has no logins and reaches nothing real. */
export const sim: LocalHandler<'sim'> = async ({ skin, headed }, { client, signal, update }) => {
  const { settings } = client.configuration;
  const program = findBrowser(settings.chrome);
  await using simulated = await simulate({ skin, tokenDelayMs: 20 });
  const { site } = simulated;
  await using browser = await startScratchBrowser(
    { program, display: headed ? 'screen' : 'headless', flags: site.browserFlags, port: 0 },
    linkTimes(settings),
  );
  site.events.on('send', ({ text }) => update({ received: text }));
  update({ cdp_url: `http://${new URL(await chromeAddress(browser.process, browser.profileDir)).host}` });
  if (!signal.aborted) await once(signal, 'abort');
  return {};
};
