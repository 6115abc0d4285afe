import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { errnoOf } from '../base/errors.ts';
import { redactUrl } from '../base/secrets/redact.ts';
import type { KdeSpaces, KdeWindow } from '../contract/tabs/kde.ts';

const PROGRAM_TIMEOUT_MS = 2000;
/** The names that distributions give it. One may be a wrapper that finds no Qt, so each is tried. */
const QDBUS = ['qdbus', 'qdbus6', 'qdbus-qt6', 'qdbus-qt5', '/usr/lib/qt5/bin/qdbus'];
/** A line of `wmctrl -lx`: id, desktop, class, host and title. Chrome's class can have a space, and two spaces end it. */
const WINDOW_LINE = /^(0x[\da-f]+) +(-?\d+) (.+?) {2,}\S+ (.*)$/s;

const run = async (program: string, ...args: string[]): Promise<string> =>
  (await promisify(execFile)(program, args, { timeout: PROGRAM_TIMEOUT_MS })).stdout;

export function parseWindows(listing: string): KdeWindow[] {
  return listing.split('\n').flatMap((line) => {
    const [, id, desktop, wmClass, title] = WINDOW_LINE.exec(line) ?? [];
    if (!id) return [];
    // A page with no title has its address for one.
    return { x11_window_id: id, desktop_index: Number(desktop), wm_class: wmClass!, title: redactUrl(title!) };
  });
}

async function listWindows(): Promise<{ windows: KdeWindow[]; issue?: string }> {
  try {
    // Without -u, a title that is not ASCII depends on the locale.
    const windows = parseWindows(await run('wmctrl', '-u', '-lx'));
    return { windows, issue: windows.length === 0 ? 'wmctrl_returned_no_windows' : undefined };
  } catch (error) {
    return { windows: [], issue: errnoOf(error) === 'ENOENT' ? 'wmctrl_unavailable' : 'wmctrl_failed' };
  }
}

async function askKwin() {
  for (const program of QDBUS) {
    const ask = async (...args: string[]): Promise<string | null> =>
      (await run(program, ...args).catch(() => '')).trim() || null;
    const number = Number(await ask('org.kde.KWin', '/KWin', 'currentDesktop'));
    if (!number) continue;
    const [id, count, activity] = await Promise.all([
      ask('org.kde.KWin', '/VirtualDesktopManager', 'current'),
      ask('org.kde.KWin', '/VirtualDesktopManager', 'count'),
      ask('org.kde.ActivityManager', '/ActivityManager/Activities', 'CurrentActivity'),
    ]);
    // KWin counts from 1, and X11 from 0.
    return { index: number - 1, id, count: Number(count) || null, activity };
  }
  return undefined;
}

/** The desktops and windows of this process's own session. What cannot be found out is null, and is named in `issues`. */
export async function readLocalSpaces(): Promise<KdeSpaces> {
  const [kwin, { windows, issue }] = await Promise.all([askKwin(), listWindows()]);
  const { XDG_SESSION_TYPE = '', KDE_FULL_SESSION = '', DISPLAY = '', WAYLAND_DISPLAY = '' } = process.env;
  return {
    schema: 'surf.kde_spaces.v1',
    source: 'local',
    helper_available: false,
    kde_available: !!kwin,
    windows_available: windows.length > 0,
    session: {
      xdg_session_type: XDG_SESSION_TYPE,
      kde_full_session: KDE_FULL_SESSION,
      display: DISPLAY,
      wayland_display: WAYLAND_DISPLAY,
    },
    current_desktop_index: kwin?.index ?? null,
    current_desktop_id: kwin?.id ?? null,
    desktop_count: kwin?.count ?? null,
    current_activity_id: kwin?.activity ?? null,
    windows,
    issues: [...(kwin ? [] : ['kde_dbus_unavailable']), ...(issue ? [issue] : [])],
  };
}

/** Moves a window of this process's own session. The desktop that is shown stays the same. */
export async function moveLocalWindow(windowId: string, desktopIndex: number): Promise<void> {
  await run('wmctrl', '-i', '-r', windowId, '-t', String(desktopIndex));
}
