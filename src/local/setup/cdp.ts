import { once } from 'node:events';
import { createServer } from 'node:net';
import { chromeAddress } from '../../browser/links/chrome.ts';
import { startWithPort } from '../../browser/links/managed/launch.ts';
import { hasPort, recordBrowser, runningBrowser } from '../../browser/links/managed/running.ts';
import { quitBrowser } from '../../browser/links/managed/quit.ts';
import type { Client } from '../../client/index.ts';
import { misuse, SurfError } from '../../base/errors.ts';
import { debuggingPort } from '../../contract/setup/browser.ts';
import { makeHome } from '../../home/paths.ts';
import { managedBrowsers } from '../../home/profiles.ts';
import { defaultHome } from '../../home/settings.ts';
import { supervisorFile } from '../../home/supervisor-lock.ts';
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

async function openPort(
  client: Client,
  wanted: number | undefined,
  headless: boolean,
  signal: AbortSignal,
): Promise<void> {
  const { paths } = client;
  const { chrome, cdpUrl } = client.configuration.settings;
  if (wanted && !(await isFree(wanted)))
    throw new SurfError('browser_unreachable', `Port ${wanted} is in use.`, {
      hint: `Name another port or, if a browser is there, use it: SURF_CDP_URL=http://127.0.0.1:${wanted}`,
    });
  const port = wanted ?? (paths.home === defaultHome() && (await isFree(USUAL_PORT)) ? USUAL_PORT : 0);
  const display = headless ? 'headless' : undefined;
  const profile = managedBrowsers(paths)[0]!;
  // Only the daemon knows whether a round needs the browser, or is about to start it.
  if (!cdpUrl && (runningBrowser(profile) || supervisorFile(paths).living())) {
    await client.call('open-port', { port, display }, { signal });
    return;
  }
  makeHome(paths);
  await quitBrowser(profile);
  await startWithPort(profile, chrome, port, display);
  await reviewLinks(client);
}

/** Starts, stops or reports on the home's first managed browser, which the engine uses too. */
export const cdp: LocalHandler<'cdp'> = async ({ action, port, headless }, { client, signal }) => {
  if (action !== 'start' && (port || headless)) throw misuse('cdp', 'Only `cdp start` takes a port or --headless.');
  const profile = managedBrowsers(client.paths)[0]!;
  const { folder } = profile;
  const wanted = action === 'start' ? (port ?? portInEnvironment()) : undefined;
  if (action === 'start') {
    const running = runningBrowser(profile);
    // A port that an earlier version opened has now been asked for, and so stays.
    if (running && hasPort(running)) recordBrowser(profile, { ...running, link: 'port' });
    else await openPort(client, wanted, headless, signal);
  }
  if (action === 'stop') await quitBrowser(profile);

  const browser = runningBrowser(profile);
  if (!browser || !hasPort(browser)) {
    if (action === 'status' || action === 'stop')
      return { action, running: !!browser, pid: browser?.pid ?? null, url: null, ws_url: null, user_data_dir: folder };
    const message = `The managed browser ${browser ? 'has no debugging port' : 'is not running'}.`;
    throw new SurfError('browser_unreachable', message, { hint: 'Start it with one: surf cdp start' });
  }
  const address = new URL(await chromeAddress(browser, folder));
  if (wanted && Number(address.port) !== wanted)
    throw new SurfError('settings_conflict', `The managed browser is already running, on port ${address.port}.`, {
      hint: `Run: surf cdp stop && surf cdp start ${wanted}`,
    });
  const url = `http://${address.host}`;
  return { action, running: true, pid: browser.pid, url, ws_url: address.href, user_data_dir: folder };
};
