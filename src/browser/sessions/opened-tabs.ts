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

/** How well a download is tied to a tab. One that is `doubtful` fits a tab of the user's as well, and is left alone. */
export type Claim = 'sure' | 'likely' | 'doubtful';

/** Judges a download that the extension has reported, with addresses in place of a tab. */
function claimByAddress({ url, origin, at }: OpenedTab, download: DownloadBegun): Claim | undefined {
  const { firstUrl = '', referrer = '', siteTabs = [] } = download;
  const age = Date.now() - at;
  const isAsked = withoutHash(firstUrl) === url;
  // A script opens a blank tab at the click, and gives it an address later.
  const isOfSite = url === 'about:blank' && !!origin && [referrer, firstUrl].map(originOf).includes(origin);
  if (!isAsked && !isOfSite && withoutHash(referrer) !== url) return undefined;
  const opened = siteTabs.find(
    (one) => Math.abs(one.ageMs - age) < CREATED_WITHIN_MS && [url, 'about:blank'].includes(withoutHash(one.firstUrl)),
  );
  const hasRival = siteTabs.some((one) => one !== opened);
  if (isAsked && age < AT_ONCE_MS) return hasRival ? 'likely' : 'sure';
  // With no page behind it, it may have come from the address bar or from another program.
  const isFromPage = !isOfSite || originOf(referrer) === origin || firstUrl.startsWith('blob:');
  return isFromPage && !hasRival ? 'likely' : 'doubtful';
}

function claimByTarget({ targetId, at }: OpenedTab, { frameId }: DownloadBegun): Claim | undefined {
  if (targetId !== frameId) return undefined;
  return Date.now() - at < AT_ONCE_MS ? 'sure' : 'likely';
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
  claim(download: DownloadBegun): Claim | undefined {
    this.opened = this.opened.filter(({ at }) => Date.now() - at < DOWNLOADS_WITHIN_MS);
    const claims = this.opened.map((one) => (download.frameId ? claimByTarget : claimByAddress)(one, download));
    const index = claims.findLastIndex((claim) => claim && claim !== 'doubtful');
    if (index < 0) return claims.find(Boolean);
    this.opened.splice(index, 1);
    return claims[index];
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
