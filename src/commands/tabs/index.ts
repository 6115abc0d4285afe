import type { tabCommands } from '../../contract/tabs/index.ts';
import type { HandlersOf } from '../../engine/services.ts';
import { bindHandlers } from './bind.ts';
import { bookmarkHandlers } from './bookmarks-and-history.ts';
import { cursorHandlers } from './cursor.ts';
import { liveViewHandlers } from './live-view.ts';
import { sessionHandlers } from './sessions.ts';
import { siteTabHandlers } from './site-tabs.ts';
import { tabActionHandlers } from './tabs.ts';
import { windowHandlers } from './windows.ts';

export const tabHandlers: HandlersOf<typeof tabCommands> = {
  ...bindHandlers,
  ...bookmarkHandlers,
  ...cursorHandlers,
  ...liveViewHandlers,
  ...sessionHandlers,
  ...siteTabHandlers,
  ...tabActionHandlers,
  ...windowHandlers,
};
