import { Bridge } from '../../browser/links/cursor/bridge.ts';
import { tabIdOfView } from '../../browser/links/cursor/link.ts';
import { SurfError } from '../../base/errors.ts';
import { redactUrl } from '../../base/secrets/redact.ts';
import { asVisible } from '../../engine/access.ts';
import { hasUnfinishedRounds } from '../../engine/browsers/needs.ts';
import { announcePresence } from '../../engine/fleet.ts';
import type { Handler } from '../../engine/services.ts';
import { cursorProfileOf } from '../../home/cursor.ts';

const listTabs: Handler<'cursor.tabs'> = async ({ bridge }, call) => {
  const all = await (await Bridge.connect(bridge, call.settings.pageSeconds * 1000)).tabs();
  const tabs = await Promise.all(all.map((tab) => asVisible(call, tab)));
  return tabs.map(({ viewId, title, url }) => ({ viewId, title: redactUrl(title), url: redactUrl(url) }));
};

const isAlive = (bridge: Bridge): Promise<boolean> =>
  bridge.checkHealth().then(
    () => true,
    () => false,
  );

const connect: Handler<'cursor.connect'> = async ({ bridge: address, view_id }, call) => {
  const { port } = await Bridge.connect(address, call.settings.pageSeconds * 1000);
  const profile = cursorProfileOf(call.machine);
  const browser = call.hub.browserOf(profile);
  const cursor = browser.cursor!;
  await browser.change(async () => {
    const last = cursor.bridge;
    if (last && last.port !== port) {
      if ((await hasUnfinishedRounds(call.store, profile)) && (await isAlive(last)))
        throw new SurfError('tab_busy', `A round is using another Cursor window's bridge, on port ${last.port}.`, {
          hint: 'Wait for it, or cancel it. See: surf rounds',
        });
      browser.connected?.close();
    }
    await cursor.storeAddress(address);
  });
  await announcePresence(call, call.hub);
  return { profile, tab_id: view_id === undefined ? undefined : tabIdOfView(view_id) };
};

export const cursorHandlers = { 'cursor.tabs': listTabs, 'cursor.connect': connect };
