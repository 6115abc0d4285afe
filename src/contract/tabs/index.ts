import { withNames } from '../define.ts';
import { bindCommands } from './bind.ts';
import { bookmarkCommands } from './bookmarks-and-history.ts';
import { cursorCommands } from './cursor.ts';
import { kdeCommands } from './kde.ts';
import { liveViewCommands } from './live-view.ts';
import { sessionCommands } from './sessions.ts';
import { tabActionCommands } from './tabs.ts';
import { windowCommands } from './windows.ts';

export const tabCommands = withNames({
  ...tabActionCommands,
  ...liveViewCommands,
  ...sessionCommands,
  ...windowCommands,
  ...bindCommands,
  ...bookmarkCommands,
  ...cursorCommands,
  ...kdeCommands,
});
