import type { CommandName } from '../contract/index.ts';
import { providers } from './abilities.ts';
import { account, login } from './accounts.ts';
import { activity } from './activity.ts';
import { backup, restore } from './backup.ts';
import { bind } from './bind.ts';
import { stash } from './blobs.ts';
import { health, smoke } from './checks.ts';
import { collected, evidence, result, show, watch } from './collect.ts';
import type { Handler } from './context.ts';
import { cancel, recover, resend, retry } from './decide.ts';
import { ask, follow } from './dispatch.ts';
import { dashboard, reap, status, up } from './engine.ts';
import { download, sources } from './errands.ts';
import { restartExtension, reviewLinks, swlogs } from './extension.ts';
import { extract } from './extract.ts';
import { drain, profiles } from './fleet.ts';
import { files } from './formatted-files.ts';
import { addBookmark, bookmarks, history, removeBookmark } from './library.ts';
import { checkSite } from './check-site.ts';
import { reachBrowser } from './links.ts';
import { batch, rounds } from './list.ts';
import { models } from './models.ts';
import { overview } from './overview.ts';
import { pageFetch } from './page-fetch.ts';
import { pageText } from './page-text.ts';
import { askPanel } from './panels/ask.ts';
import { cancelPanel } from './panels/cancel.ts';
import { panelCollected, panelResult, panelStatus, watchPanel } from './panels/collect.ts';
import { checkTab, focusState, listTabs, newTab, probeTab } from './tab-commands.ts';
import { showTab, tabInput, viewTab } from './tabs.ts';
import { forwarders } from './targets/forward.ts';
import { sequenceHandlers } from './targets/sequences.ts';
import { sessionHandlers } from './targets/sessions.ts';
import { tabHandlers } from './targets/tabs.ts';
import { windowHandlers } from './targets/windows.ts';
import { workflowHandlers } from './workflows/index.ts';

/** The commands that run in the daemon. The others run in the caller: see `src/local`. */
export const handlers: { [Name in CommandName]?: Handler<Name> } = {
  ...forwarders,
  ...sessionHandlers,
  ...tabHandlers,
  ...windowHandlers,
  ...sequenceHandlers,
  ask,
  follow,
  result,
  collected,
  status,
  show,
  watch,
  rounds,
  cancel,
  retry,
  recover,
  resend,
  extract,
  download,
  sources,
  files,
  stash,
  'panel.ask': askPanel,
  'panel.status': panelStatus,
  'panel.result': panelResult,
  'panel.collected': panelCollected,
  'panel.watch': watchPanel,
  'panel.cancel': cancelPanel,
  'rounds.keyed': batch,
  evidence,
  overview,
  ...workflowHandlers,
  dashboard,
  account,
  login,
  profiles,
  providers,
  models,
  drain,
  bind,
  'tab.list': listTabs,
  'tab.new': newTab,
  'tab.check': checkTab,
  'tab.text': pageText,
  'page.fetch': pageFetch,
  'tab.probe': probeTab,
  'focus.state': focusState,
  'tab.show': showTab,
  'tab.view': viewTab,
  'tab.input': tabInput,
  up,
  reap,
  backup,
  restore,
  swlogs,
  history,
  bookmarks,
  'bookmark.add': addBookmark,
  'bookmark.remove': removeBookmark,
  health,
  smoke,
  activity,
  'check-site': checkSite,
  'reach-browser': reachBrowser,
  'review-links': reviewLinks,
  'restart-extension': restartExtension,
};
