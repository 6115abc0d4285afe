import type { setupCommands } from '../../contract/setup/index.ts';
import type { HandlersOf } from '../../engine/services.ts';
import { extensionHandlers } from './extension.ts';
import { openPortHandlers } from './open-port.ts';
import { reachBrowserHandlers } from './reach-browser.ts';
import { reconnectHandlers } from './reconnect.ts';
import { remoteHandlers } from './remote.ts';

export const setupHandlers: HandlersOf<typeof setupCommands> = {
  ...extensionHandlers,
  ...openPortHandlers,
  ...reachBrowserHandlers,
  ...reconnectHandlers,
  ...remoteHandlers,
};
