import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromeAddress, launchChrome } from '../browser/links/chrome.ts';
import { terminate } from '../home/processes.ts';
import { findBrowser } from '../home/programs.ts';
import type { Simulator, SimulatorOptions } from '../simulator/index.ts';
import type { LocalHandler } from './context.ts';

export interface Simulated extends AsyncDisposable {
  site: Simulator;
  cdpUrl: string;
  /** A temporary folder, which is removed when the simulator stops. */
  scratch: string;
}

/** Starts the simulator and a throwaway browser, in which every site leads to it and no other host resolves. */
export async function simulate(chrome: string | null, options: SimulatorOptions, headed = false): Promise<Simulated> {
  const program = findBrowser(chrome);
  const site = await (await import('../simulator/index.ts')).startSimulator(options);
  const scratch = mkdtempSync(join(tmpdir(), 'surf-sim-'));
  const profileDir = join(scratch, 'browser');
  const browser = await launchChrome({
    program,
    profileDir,
    display: headed ? 'screen' : 'headless',
    flags: site.browserFlags,
  });
  const dispose = async (): Promise<void> => {
    await terminate(browser, 2000, true);
    await site.close();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  };
  try {
    const { host } = new URL(await chromeAddress(browser, profileDir));
    return { site, cdpUrl: `http://${host}`, scratch, [Symbol.asyncDispose]: dispose };
  } catch (error) {
    await dispose();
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
