import pLimit from 'p-limit';
import { messageOf } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import { redactUrl } from '../../base/secrets/redact.ts';
import type { KdeSpaces } from '../../contract/tabs/kde.ts';
import { windowsTitled } from '../../desktop/match-windows.ts';
import { moveWindow, readSpaces } from '../../desktop/spaces.ts';
import type { Call } from '../services.ts';
import { openSiteTab, type OpenTab } from './open-tabs.ts';
import { refreshTab } from './resolve.ts';

const APPEAR_MS = 5000;
const POLL_MS = 50;

/** Two windows that opened together would have the same title. */
const oneAtATime = pLimit(1);

/** Moves the one window that is new and has the tab's title, so that a window of the user's is never moved. */
async function place(call: Call, tab: OpenTab, before: KdeSpaces, desktop: number): Promise<void> {
  const known = new Set(before.windows.map(({ x11_window_id }) => x11_window_id));
  const find = async () => {
    const title = redactUrl((await refreshTab(tab))?.title ?? '');
    // A managed browser may only just have started, with a blank window of its own.
    if (!title || title === 'about:blank') return undefined;
    const { windows } = await readSpaces(call.paths, title);
    const [window, other] = windowsTitled(windows, title).filter(({ x11_window_id }) => !known.has(x11_window_id));
    return other ? undefined : window;
  };
  if (before.issues.includes('wmctrl_unavailable')) throw new Error('wmctrl is not installed');
  if (before.issues.includes('wmctrl_failed'))
    throw new Error('the engine cannot reach the display. Run `surf kde.helper` in the desktop session');
  const window = await poll(find, { timeoutMs: APPEAR_MS, intervalMs: POLL_MS });
  if (!window) throw new Error('wmctrl does not list it, as happens under Wayland');
  await moveWindow(call.paths, before.source, window.x11_window_id, desktop);
}

/** Opens a project's window without focus. Under KDE it goes to the reviewers' desktop, if there is such a desktop. */
export function openReviewerWindow(call: Call, profile: string | undefined, url: string): Promise<OpenTab> {
  const desktop = call.settings.reviewerDesktop;
  return oneAtATime(async () => {
    const before = await readSpaces(call.paths);
    const tab = await openSiteTab(call, profile, url, true);
    if (desktop < (before.desktop_count ?? 0))
      await place(call, tab, before, desktop).catch((error: unknown) =>
        call.warn(`The new window was not moved to desktop ${desktop + 1}: ${messageOf(error)}.`),
      );
    return tab;
  });
}
