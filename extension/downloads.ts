import type { DownloadBegun, DownloadProgress } from '../src/contract/extension-protocol.ts';

type Emit = (event: { method: string; params: object }) => void;

/** A `data:` address holds the whole file, and its start is enough to recognise it. */
const MAX_URL_CHARS = 1000;

const originOf = (url = ''): string => (URL.canParse(url) ? new URL(url).origin : url);

/** When and at what address each tab was opened. One that is older than this worker is missing. */
const openings = new Map<number, { at: number; firstUrl: string }>();

/** The tabs from which the user could have started a download. */
async function siteTabs({ url, referrer }: chrome.downloads.DownloadItem, driven: number[]) {
  const tabs = await chrome.tabs.query({});
  const ofSite = tabs.filter((tab) => !driven.includes(tab.id!) && originOf(tab.url) === originOf(referrer || url));
  return ofSite.map(({ id }) => {
    const { at, firstUrl } = openings.get(id!) ?? { at: 0, firstUrl: '' };
    return { ageMs: Date.now() - at, firstUrl };
  });
}

/**
 * Reports downloads as CDP's `Browser` domain would, while any tab is `driven`. It only watches: Chrome names and places each
 * file as usual. Chrome does not say which tab a download is from, so the engine works that out from the addresses.
 */
export function reportDownloads(emit: Emit, driven: () => number[]): void {
  let reported = Promise.resolve();
  /** Keeps the events in order, so that a download's end never comes before its start. */
  function inTurn(report: () => Promise<void>): void {
    if (driven().length > 0) reported = reported.then(report).catch(reportError);
  }

  function reportEnd({ id, state, filename, error }: chrome.downloads.DownloadItem): void {
    if (state === 'in_progress') return;
    const end: DownloadProgress =
      state === 'complete'
        ? { guid: String(id), state: 'completed', filePath: filename }
        : { guid: String(id), state: 'canceled', error };
    emit({ method: 'Browser.downloadProgress', params: end });
  }

  async function reportStart(item: chrome.downloads.DownloadItem): Promise<void> {
    const [url = '', firstUrl] = [item.finalUrl, item.url].map((address) => address.slice(0, MAX_URL_CHARS));
    const { id, referrer } = item;
    const begun: DownloadBegun = { guid: String(id), url, firstUrl, referrer, frameId: '', suggestedFilename: '' };
    emit({ method: 'Browser.downloadWillBegin', params: { ...begun, siteTabs: await siteTabs(item, driven()) } });
    reportEnd(item);
  }

  chrome.tabs.onCreated.addListener(
    ({ id, pendingUrl, url }) =>
      void openings.set(id!, { at: Date.now(), firstUrl: pendingUrl || url || 'about:blank' }),
  );
  chrome.tabs.onRemoved.addListener((id) => void openings.delete(id));
  chrome.downloads.onCreated.addListener((item) => inTurn(() => reportStart(item)));
  chrome.downloads.onChanged.addListener(({ id, state }) => {
    if (state) inTurn(async () => (await chrome.downloads.search({ id })).forEach(reportEnd));
  });
}
