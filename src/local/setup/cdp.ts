import { once } from 'node:events';
import { createServer } from 'node:net';
import { chromeAddress, launchChrome } from '../../browser/links/chrome.ts';
import { quitBrowser } from '../../browser/links/quit.ts';
import type { Client } from '../../client/index.ts';
import { misuse, SurfError } from '../../base/errors.ts';
import { debuggingPort } from '../../contract/setup/browser.ts';
import { makeHome } from '../../home/paths.ts';
import { ProcessFile } from '../../home/processes.ts';
import { findBrowser, findDisplay } from '../../home/programs.ts';
import { defaultHome } from '../../home/settings.ts';
import type { LocalHandler } from '../handler.ts';
import { reviewLinks } from './extension/linked.ts';

const USUAL_PORT = 9222;

async function isFree(port: number): Promise<boolean> {
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
    await once(server.close(), 'close');
    return true;
  } catch {
    return false;
  }
}

function portInEnvironment(): number | undefined {
  const given = process.env.CDP_PORT;
  if (!given) return undefined;
  const port = debuggingPort.safeParse(given).data;
  if (port) return port;
  throw new SurfError('bad_setting', `CDP_PORT must be a port, not "${given}".`, { hint: 'Correct or unset it.' });
}

async function launch({ paths, configuration }: Client, wanted: number | undefined, headless: boolean): Promise<void> {
  if (wanted && !(await isFree(wanted)))
    throw new SurfError('browser_unreachable', `Port ${wanted} is in use.`, {
      hint: `Name another port or, if a browser is there, use it: SURF_CDP_URL=http://127.0.0.1:${wanted}`,
    });
  const program = findBrowser(configuration.settings.chrome);
  const port = wanted ?? (paths.home === defaultHome() && (await isFree(USUAL_PORT)) ? USUAL_PORT : 0);
  makeHome(paths);
  const display = headless ? 'headless' : findDisplay();
  ProcessFile.of(paths, 'browser').write(
    await launchChrome({ program, profileDir: paths.browserProfile, display, port }),
  );
}

/** Starts, stops or reports on the home's first managed browser, which the engine uses too. */
export const cdp: LocalHandler<'cdp'> = async ({ action, port, headless }, { client }) => {
  if (action !== 'start' && (port || headless)) throw misuse('cdp', 'Only `cdp start` takes a port or --headless.');
  const folder = client.paths.browserProfile;
  const file = ProcessFile.of(client.paths, 'browser');
  const wanted = action === 'start' ? (port ?? portInEnvironment()) : undefined;
  const mustStart = action === 'start' && !file.living();
  if (mustStart) await launch(client, wanted, headless);
  if (action === 'stop') await quitBrowser({ folder, process: file });

  const browser = file.living();
  if (!browser) {
    if (action === 'status' || action === 'stop')
      return { action, running: false, pid: null, url: null, ws_url: null, user_data_dir: folder };
    const hint = mustStart ? 'Check SURF_CHROME. See: surf doctor' : 'Start it: surf cdp start';
    throw new SurfError('browser_unreachable', 'The managed browser is not running.', { hint });
  }
  const address = new URL(await chromeAddress(browser, folder));
  if (wanted && Number(address.port) !== wanted)
    throw new SurfError('settings_conflict', `The managed browser is already running, on port ${address.port}.`, {
      hint: `Run: surf cdp stop && surf cdp start ${wanted}`,
    });
  if (mustStart) await reviewLinks(client);
  const url = `http://${address.host}`;
  return { action, running: true, pid: browser.pid, url, ws_url: address.href, user_data_dir: folder };
};
