import type { Protocol } from 'devtools-protocol';
import type { DownloadBegun } from '../../contract/extension-protocol.ts';
import type { CommandTab } from './command-tab.ts';

/** How soon after a page asks for a new tab the browser has made it. */
const CREATED_WITHIN_MS = 1000;
/** For how long a new tab's first download counts as one of the page that opened it. */
const DOWNLOADS_WITHIN_MS = 5 * 60_000;
/** A download that begins this soon after its tab has opened needed no person. */
const AT_ONCE_MS = 10_000;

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
function leadsTo({ url, origin, at }: OpenedTab, { firstUrl = '', referrer = '', mayBeUsers }: DownloadBegun): boolean {
  const isAsked = withoutHash(firstUrl) === url;
  if (mayBeUsers) return isAsked && Date.now() - at < AT_ONCE_MS;
  // A script opens a blank tab at the click, and gives it an address later.
  if (url === 'about:blank') return origin !== undefined && [referrer, firstUrl].map(originOf).includes(origin);
  return isAsked || withoutHash(referrer) === url;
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

  /**
   * Whether a download is the first from one of these tabs. Any later one is the user's. It is only `likely` if just
   * its site matches, or if a person has had the time to start it.
   */
  claim(download: DownloadBegun): 'sure' | 'likely' | undefined {
    this.opened = this.opened.filter(({ at }) => Date.now() - at < DOWNLOADS_WITHIN_MS);
    const index = this.opened.findLastIndex((one) =>
      download.frameId ? one.targetId === download.frameId : leadsTo(one, download),
    );
    if (index < 0) return undefined;
    const { url, at } = this.opened.splice(index, 1)[0]!;
    const isExact = !!download.frameId || (withoutHash(download.firstUrl ?? '') === url && !download.mayBeUsers);
    return isExact && Date.now() - at < AT_ONCE_MS ? 'sure' : 'likely';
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
