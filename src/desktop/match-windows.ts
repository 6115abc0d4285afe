import type { KdeSpaces, KdeWindow } from '../contract/tabs/kde.ts';

const BROWSER_CLASS = /chrom|brave|edge|vivaldi/i;
const BROWSER_SUFFIX = / [-–—] (Google Chrome|Chromium|Brave|Microsoft\W+Edge|Vivaldi)[^-–—]*$/;

export interface TabInWindow {
  title?: string;
  windowId?: number | string | null;
  profile?: string;
  active?: boolean | null;
}

const plain = (title: string): string => title.replaceAll(/\s+/g, ' ').trim();

/** The browser windows that show a page with this title. */
export function windowsTitled(windows: KdeWindow[], title: string): KdeWindow[] {
  const shows = (window: KdeWindow): boolean => plain(window.title).replace(BROWSER_SUFFIX, '') === plain(title);
  return windows.filter((window) => BROWSER_CLASS.test(window.wm_class) && shows(window));
}

/**
 * The desktop for a policy that limits origins: a browser's window has its page's title, and nothing says which origin
 * that is from. A window keeps only a title that the caller has shown that it `knows`.
 */
export function withoutTitles(kde: KdeSpaces, knows = ''): KdeSpaces {
  if (kde.windows.length === 0 || kde.issues.includes('titles_hidden_by_policy')) return kde;
  const known = windowsTitled(kde.windows, knows);
  const windows = kde.windows.map((window) => ({ ...window, title: known.includes(window) ? knows : '' }));
  return { ...kde, windows, issues: [...kde.issues, 'titles_hidden_by_policy'] };
}

/**
 * Adds to each tab the desktop of its window. Chrome's window ids are not X11's, so a window is known only by its
 * active tab's title. Where two have the same title, neither is guessed.
 */
export function annotateTabs<Tab extends TabInWindow>(tabs: Tab[], kde: KdeSpaces, everyTab: TabInWindow[] = tabs) {
  const fronts = everyTab.filter(({ active }) => active || active === null);
  const windowOf = ({ windowId, profile }: Tab): KdeWindow | undefined => {
    const isOwn = (tab: TabInWindow): boolean => tab.windowId === windowId && tab.profile === profile;
    const title = plain(fronts.find(isOwn)?.title ?? '');
    const isShared = fronts.some((tab) => !isOwn(tab) && plain(tab.title ?? '') === title);
    const [window, other] = title && !isShared ? windowsTitled(kde.windows, title) : [];
    return other ? undefined : window;
  };
  const annotate = (tab: Tab) => {
    const window = windowOf(tab);
    const place = { desktop_index: window?.desktop_index ?? null, x11_window_id: window?.x11_window_id ?? '' };
    return { ...tab, kde: { ...place, window_match_confidence: window ? 'title' : 'none' } };
  };
  return { schema: 'surf.tab_list_with_kde.v1', source: kde.source, tabs: tabs.map(annotate), kde };
}
