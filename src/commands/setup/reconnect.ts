import type { Handler } from '../../engine/services.ts';
import { localProfileNames } from '../../home/profiles.ts';

const reconnect: Handler<'reconnect'> = async (_, call) => {
  const { hub } = call;
  const resumed = await Promise.all(hub.extensions.connected.map((link) => link.ask('Surf.resume', {})));
  const refused = localProfileNames(call)
    .map((name) => hub.browserOf(name))
    .filter((browser) => browser.given?.forgetRefusal());
  await Promise.all(refused.map((browser) => browser.link()));
  return { tabs: resumed.reduce((sum, { tabs }) => sum + tabs, 0), allowed: refused.length > 0 };
};

export const reconnectHandlers = { reconnect };
