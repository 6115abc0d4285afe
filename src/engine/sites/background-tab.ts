import { closeTarget } from '../../browser/links/link.ts';
import { injectChatScript, type ChatScriptCaller } from '../../browser/hub/chat-script.ts';
import type { Provider } from '../../providers/provider.ts';
import type { Call } from '../services.ts';
import { openSiteTab, type OpenTab } from '../tabs/open-tabs.ts';
import { poll } from '../../base/poll.ts';

const POLL_MS = 100;
/** How long a site gets to save a change before its tab is closed. */
export const SAVING_MS = 300;

export interface SiteVisit {
  call: Call;
  provider: Provider;
  profile: string;
}

/** Opens `url` in a new background tab, gives `use` the chat script, and then closes the tab. */
export async function withBackgroundTab<Result>(
  { call, provider, profile }: SiteVisit,
  url: string,
  nonce: string,
  use: (script: ChatScriptCaller, tab: OpenTab) => Promise<Result>,
): Promise<Result> {
  const tab = await openSiteTab(call, profile, url);
  const { link, targetId } = tab;
  try {
    return await use(
      await injectChatScript(link, targetId, { page: provider.page, nonce }, call.settings.pageSeconds * 1000),
      tab,
    );
  } finally {
    await closeTarget(link, targetId).catch(() => {});
  }
}

/** Polls `read` until its value is wanted, for at most `share` of the page timeout. Returns the last value. */
export async function pollPage<Value>(
  { settings, signal }: Call,
  share: number,
  read: () => Promise<Value>,
  isWanted: (value: Value) => unknown,
): Promise<Value> {
  return poll(read, { timeoutMs: settings.pageSeconds * 1000 * share, intervalMs: POLL_MS, until: isWanted, signal });
}
