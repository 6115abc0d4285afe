import type { CommandName } from '../contract/index.ts';
import { providers } from './sites/providers.ts';
import { ask, follow } from './rounds/ask.ts';
import { account, login } from './sites/accounts.ts';
import { activity } from './engine/activity.ts';
import { backup, restore } from './engine/backup.ts';
import { bind } from './tabs/bind.ts';
import { files, stash } from './rounds/files.ts';
import { health, smoke } from './page/health.ts';
import { collected, evidence, result, show, status, watch } from './rounds/result.ts';
import type { Handler } from '../engine/services.ts';
import { cancel, recover, resend, retry } from './rounds/control.ts';
import { dashboard, reap, up } from './engine/operate.ts';
import { download, sources } from './rounds/download-and-sources.ts';
import { restartExtension, reviewLinks, swlogs } from './setup/extension.ts';
import { extract } from './rounds/extract.ts';
import { drain, profiles } from './engine/fleet.ts';
import { addBookmark, bookmarks, history, removeBookmark } from './tabs/bookmarks-and-history.ts';
import { checkSite } from './sites/check-site.ts';
import { reachBrowser } from './setup/reach-browser.ts';
import { deleteStored } from './rounds/delete.ts';
import { batch, rounds, saveAnswers } from './rounds/list.ts';
import { models } from './sites/models.ts';
import { overview } from './engine/overview.ts';
import { pageFetch } from './page/fetch.ts';
import { pageText } from './page/text.ts';
import { askPanel } from './panels/ask.ts';
import { cancelPanel } from './panels/cancel.ts';
import { panelCollected, panelResult, panelStatus, watchPanel } from './panels/result.ts';
import { checkTab, focusState, listTabs, newTab, probeTab } from './tabs/site-tabs.ts';
import { showTab, tabInput, viewTab } from './tabs/live-view.ts';
import { forwarders } from './page/forward.ts';
import { sequenceHandlers } from './page/sequences.ts';
import { sessionHandlers } from './tabs/sessions.ts';
import { tabHandlers } from './tabs/tabs.ts';
import { windowHandlers } from './tabs/windows.ts';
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
  delete: deleteStored,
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
  'rounds.save': saveAnswers,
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
