import { basename } from 'node:path';
import type { DownloadBegun, DownloadProgress } from '../../contract/extension-protocol.ts';
import { perTab, type CommandTab } from './command-tab.ts';
import { OpenedTabs, type Claim } from './opened-tabs.ts';
import { cameFrom } from './provenance.ts';

/** The page and the browser each announce a download. Their two events come within this time of each other. */
const PAIRED_WITHIN_MS = 2000;
/** The extension gives only the start of a long address. */
const COMPARED_URL_CHARS = 500;
const MAX_KEPT = 100;

export interface Download {
  name: string;
  url: string;
  state: 'in_progress' | 'completed' | 'failed';
  /** Where the file is. Null until it is complete, and in a browser that does not say. */
  path: string | null;
  error: string | null;
  /** The number of the action during or after which it began. */
  action: number;
  /** The number of the action at which a report said how it ended. */
  reportedAt?: number;
  /** Whether `wait.download` or `--output` has given it to a caller. */
  isTaken?: boolean;
  /** Unless it is `sure`, the user may have started it, so its file is never moved or removed. */
  claim?: Claim;
}

interface Entry extends Download {
  at: number;
  /** Its id in each side's events. Over CDP the two are equal. */
  ids: { page?: string; browser?: string };
}

/**
 * A tab's downloads. The page's events say which are this tab's, and the browser's say where each was saved. The
 * browser's are about every tab: those that the page does not confirm are the user's, and are forgotten.
 */
class Downloads {
  /** Counts the commands that have changed the tab. */
  action = 0;
  private entries: Entry[] = [];
  private readonly opened: OpenedTabs;

  constructor(private readonly tab: CommandTab) {
    this.opened = new OpenedTabs(tab);
    tab.listen(({ method, params }) => {
      if (method === 'Page.downloadWillBegin') this.begin('page', params);
      if (method === 'Browser.downloadWillBegin') this.begin('browser', params);
      if (method === 'Browser.downloadProgress') this.end('browser', params);
      // This has no path, so it counts only if the browser stays silent.
      if (method === 'Page.downloadProgress' && params.state !== 'inProgress')
        setTimeout(() => this.end('page', params), PAIRED_WITHIN_MS).unref();
    });
  }

  /** The tab's downloads, oldest first. */
  get all(): Download[] {
    return this.entries.filter(({ claim }) => claim && claim !== 'doubtful');
  }

  /** Whether a download since the latest action was left alone, because it may be the user's. */
  get hasDoubtful(): boolean {
    return this.entries.some(({ claim, action }) => claim === 'doubtful' && action === this.action);
  }

  /** Those that began during or since the latest action. */
  get latest(): Download[] {
    return this.all.filter(({ action }) => action === this.action);
  }

  private begin(side: 'page' | 'browser', begun: DownloadBegun): void {
    const { guid, suggestedFilename: name } = begun;
    const url = begun.url.slice(0, COMPARED_URL_CHARS);
    const isRecent = ({ at }: Entry): boolean => Date.now() - at < PAIRED_WITHIN_MS;
    this.entries = this.entries.filter((one) => one.claim || isRecent(one)).slice(-MAX_KEPT);
    // The extension's ids are numbers of its own, so only the address pairs its events with the page's.
    const isSame = (one: Entry): boolean => {
      const [page, browser] = side === 'page' ? [guid, one.ids.browser] : [one.ids.page, guid];
      return !one.ids[side] && (page === browser || (/^\d+$/.test(browser!) && one.url === url && isRecent(one)));
    };
    let entry = this.entries.find(isSame);
    if (!entry) {
      const { action } = this;
      entry = { name, url, state: 'in_progress', path: null, error: null, action, at: Date.now(), ids: {} };
      this.entries.push(cameFrom(entry, [url, this.tab.page.url()]));
    }
    entry.ids[side] = guid;
    entry.name = name || entry.name;
    entry.claim = side === 'page' ? 'sure' : (entry.claim ?? this.opened.claim(begun));
    this.removePartialFile(entry);
  }

  private end(side: 'page' | 'browser', { guid, state, filePath, error }: DownloadProgress): void {
    const entry = this.entries.find(({ ids }) => ids[side] === guid);
    if (entry?.state !== 'in_progress' || state === 'inProgress') return;
    entry.state = state === 'completed' ? 'completed' : 'failed';
    entry.path = (state === 'completed' && filePath) || null;
    entry.error = state === 'completed' ? null : (error ?? 'cancelled or interrupted');
    entry.name ||= basename(filePath ?? URL.parse(entry.url)?.pathname ?? '');
    this.removePartialFile(entry);
  }

  /** Chrome keeps an interrupted download's part, to resume it, until the download is cancelled. */
  private removePartialFile({ claim, state, ids }: Entry): void {
    if (claim === 'sure' && state === 'failed' && ids.browser)
      void this.tab.cancelDownload(ids.browser).catch(() => {});
  }
}

export const downloadsOf = perTab((tab) => new Downloads(tab));
