import { SurfError } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import { startWithPort } from '../../browser/links/managed/launch.ts';
import { hasPort } from '../../browser/links/managed/running.ts';
import { roundsHarmedByRestart } from '../../engine/browsers/needs.ts';
import { announcePresence } from '../../engine/fleet.ts';
import type { Handler } from '../../engine/services.ts';

const RETRY_MS = 500;

/** The daemon's part of `cdp start`. A browser that runs without a port is restarted, once no round depends on it. */
const openPort: Handler<'open-port'> = async ({ port, display }, call) => {
  const { hub, machine, store, settings, signal } = call;
  const browser = hub.browserOf(machine);
  const { managed, profile } = browser;
  /** Returns the id of a round that is in the way, if there is one. */
  const attempt = async (): Promise<string | undefined> => {
    const { running, signInHold } = managed;
    if (running && hasPort(running)) return undefined;
    if (signInHold) throw signInHold;
    const [harmed] = running ? await roundsHarmedByRestart(store, machine) : [];
    if (harmed) return harmed;
    await managed.quit();
    await startWithPort(profile, settings.chrome, port, display);
    return undefined;
  };
  const inTheWay = await poll(() => browser.change(attempt), {
    timeoutMs: settings.pageSeconds * 1000,
    intervalMs: RETRY_MS,
    until: (id) => !id,
    signal,
  });
  if (inTheWay)
    throw new SurfError('tab_busy', `The browser must restart to open a port, and round ${inTheWay} is using it.`, {
      hint: `Run this again when it has ended: surf result ${inTheWay} --wait`,
    });
  await announcePresence(call, hub);
  return {};
};

export const openPortHandlers = { 'open-port': openPort };
