import type { DownloadBegun, DownloadProgress } from '../src/contract/extension-protocol.ts';

type Emit = (event: { method: string; params: object }) => void;

/** A `data:` address holds the whole file, and its start is enough to recognise it. */
const MAX_URL_CHARS = 1000;

/**
 * Reports downloads as CDP's `Browser` domain would, while `isWanted`. It only watches: Chrome names and places each
 * file as usual. Chrome does not say which tab a download is from, so the engine works that out from the addresses.
 */
export function reportDownloads(emit: Emit, isWanted: () => boolean): void {
  function reportEnd({ id, state, filename, error }: chrome.downloads.DownloadItem): void {
    if (state === 'in_progress') return;
    const end: DownloadProgress =
      state === 'complete'
        ? { guid: String(id), state: 'completed', filePath: filename }
        : { guid: String(id), state: 'canceled', error };
    emit({ method: 'Browser.downloadProgress', params: end });
  }

  chrome.downloads.onCreated.addListener((item) => {
    if (!isWanted()) return;
    const [url = '', firstUrl] = [item.finalUrl, item.url].map((address) => address.slice(0, MAX_URL_CHARS));
    const { id, referrer } = item;
    const begun: DownloadBegun = { guid: String(id), url, firstUrl, referrer, frameId: '', suggestedFilename: '' };
    emit({ method: 'Browser.downloadWillBegin', params: begun });
    reportEnd(item);
  });
  chrome.downloads.onChanged.addListener(({ id, state }) => {
    if (state && isWanted()) void chrome.downloads.search({ id }).then((items) => items.forEach(reportEnd));
  });
}
