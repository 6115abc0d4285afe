import type { Protocol } from 'devtools-protocol';
import type { DownloadBegun } from '../../contract/extension-protocol.ts';
import type { CommandTab } from './command-tab.ts';

/** How soon after a page asks for a new tab the browser has made it. */
const CREATED_WITHIN_MS = 1000;
/** For how long a new tab's first download counts as one of the page that opened it. */
const DOWNLOADS_WITHIN_MS = 5 * 60_000;

interface OpenedTab {
  url: string;
  at: number;
  /** The origin of the page that opened it. */
  origin: string | undefined;
  /** Known only over CDP. */
  targetId?: string;
}

const withoutHash = (url: string): string => url.replace(/#.*/s, '');
const originOf = (url = ''): string | undefined => URL.parse(url)?.origin;

/** Whether a download that the extension has reported, with addresses in place of a tab, is from this tab. */
function leadsTo({ url, origin }: OpenedTab, { firstUrl = '', referrer = '' }: DownloadBegun): boolean {
  // A script opens a blank tab at the click, and gives it an address later.
  if (url === 'about:blank') return origin !== undefined && [referrer, firstUrl].map(originOf).includes(origin);
  return [firstUrl, referrer].map(withoutHash).includes(url);
}

/** The tabs that a page has opened lately. surf is not attached to them, so it knows their downloads only from outside. */
export class OpenedTabs {
  private opened: OpenedTab[] = [];

  constructor(private readonly tab: CommandTab) {
    tab.listen(({ method, params }) => {
      if (method === 'Page.windowOpen') this.noteOpening(params.url);
      if (method === 'Page.frameRequestedNavigation' && params.disposition.startsWith('new'))
        this.noteOpening(params.url);
      if (method === 'Target.targetCreated') this.noteCreated(params.targetInfo);
    });
  }

  /** Whether a download is the first from one of these tabs. Any later one is the user's. */
  claim(download: DownloadBegun): boolean {
    this.opened = this.opened.filter(({ at }) => Date.now() - at < DOWNLOADS_WITHIN_MS);
    const index = this.opened.findLastIndex((one) =>
      download.frameId ? one.targetId === download.frameId : leadsTo(one, download),
    );
    return index >= 0 && this.opened.splice(index, 1).length > 0;
  }

  private noteOpening(address: string): void {
    const url = withoutHash(address) || 'about:blank';
    // Chrome may announce one tab with both events.
    if (this.opened.some((one) => one.url === url && Date.now() - one.at < CREATED_WITHIN_MS)) return;
    this.opened.push({ url, at: Date.now(), origin: originOf(this.tab.page.url()) });
  }

  private noteCreated({ targetId, openerId }: Protocol.Target.TargetInfo): void {
    const isRecent = (one: OpenedTab): boolean => !one.targetId && Date.now() - one.at < CREATED_WITHIN_MS;
    const asked = this.opened.find(isRecent);
    // A tab that is opened in the background has no opener.
    if (asked && (openerId ?? this.tab.targetId) === this.tab.targetId) asked.targetId = targetId;
    else if (openerId === this.tab.targetId) this.opened.push({ url: '', at: Date.now(), origin: undefined, targetId });
  }
}
