import type { CommandName } from '../contract/index.ts';
import { providers } from './asking/abilities.ts';
import { ask, follow } from './asking/ask.ts';
import { account, login } from './sites/accounts.ts';
import { activity } from './rounds/activity.ts';
import { backup, restore } from './files/backup.ts';
import { bind } from './tabs/bind.ts';
import { stash } from './files/blobs.ts';
import { health, smoke } from './sites/checks.ts';
import { collected, evidence, result, show, watch } from './rounds/collect.ts';
import type { Handler } from './context.ts';
import { cancel, recover, resend, retry } from './rounds/decide.ts';
import { dashboard, reap, status, up } from './engine/engine.ts';
import { download, sources } from './asking/errands.ts';
import { restartExtension, reviewLinks, swlogs } from './engine/extension.ts';
import { extract } from './asking/extract.ts';
import { drain, profiles } from './engine/fleet.ts';
import { files } from './files/formatted-files.ts';
import { addBookmark, bookmarks, history, removeBookmark } from './tabs/library.ts';
import { checkSite } from './sites/check-site.ts';
import { reachBrowser } from './engine/links.ts';
import { deleteStored } from './rounds/delete.ts';
import { batch, rounds, saveAnswers } from './rounds/list.ts';
import { models } from './sites/models.ts';
import { overview } from './rounds/overview.ts';
import { pageFetch } from './sites/page-fetch.ts';
import { pageText } from './sites/page-text.ts';
import { askPanel } from './panels/ask.ts';
import { cancelPanel } from './panels/cancel.ts';
import { panelCollected, panelResult, panelStatus, watchPanel } from './panels/collect.ts';
import { checkTab, focusState, listTabs, newTab, probeTab } from './tabs/tab-commands.ts';
import { showTab, tabInput, viewTab } from './tabs/tabs.ts';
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
