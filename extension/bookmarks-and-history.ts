import type { ParamsOf, VisitedPage } from '../src/contract/extension-protocol.ts';

function placeOf({ id, url = '', title = '' }: { id: string; url?: string; title?: string }, time = 0): VisitedPage {
  return { id, url, title, time };
}

const bookmarkOf = (node: chrome.bookmarks.BookmarkTreeNode): VisitedPage => placeOf(node, node.dateAdded);

/** The browser's history and bookmarks, which CDP does not offer. */
export const bookmarkAndHistoryCalls = {
  'Surf.history': async ({ query, max }: ParamsOf<'Surf.history'>) => {
    const visits = await chrome.history.search({ text: query, maxResults: max, startTime: 0 });
    return { places: visits.map((visit) => placeOf(visit, visit.lastVisitTime)) };
  },
  'Surf.bookmarks': async ({ query, max }: ParamsOf<'Surf.bookmarks'>) => {
    const nodes = await (query ? chrome.bookmarks.search(query) : chrome.bookmarks.getRecent(max));
    return { places: nodes.flatMap((node) => (node.url ? [bookmarkOf(node)] : [])).slice(0, max) };
  },
  /** Adds a bookmark unless the address has one, so it is safe to repeat. */
  'Surf.addBookmark': async ({ url, title }: ParamsOf<'Surf.addBookmark'>) => {
    const [known] = await chrome.bookmarks.search({ url });
    return { places: [bookmarkOf(known ?? (await chrome.bookmarks.create({ url, title })))] };
  },
  'Surf.removeBookmarks': async ({ url }: ParamsOf<'Surf.removeBookmarks'>) => {
    const nodes = await chrome.bookmarks.search({ url });
    for (const { id } of nodes) await chrome.bookmarks.remove(id);
    return { places: nodes.map(bookmarkOf) };
  },
};
