import { requestJson } from '../base/json-request.ts';
import { kdeSpaces, type KdeSpaces } from '../contract/tabs/kde.ts';
import type { Paths } from '../home/paths.ts';
import { helperAddress } from './helper-address.ts';
import { moveLocalWindow, readLocalSpaces } from './kde.ts';

/** Longer than the helper's own programs may take. One that is not running refuses the connection at once. */
const HELPER_TIMEOUT_MS = 5000;

/**
 * The desktops and windows as the helper sees them or, if none answers, as this process does. A helper that hides
 * titles still shows `knownTitle`.
 */
export async function readSpaces(paths: Paths, knownTitle?: string): Promise<KdeSpaces> {
  const address = helperAddress(paths);
  if (!address) return readLocalSpaces();
  const query = knownTitle ? `?${new URLSearchParams({ title: knownTitle }).toString()}` : '';
  const reply = await requestJson(`${address}/spaces${query}`, { timeoutMs: HELPER_TIMEOUT_MS }).catch(() => undefined);
  const served = kdeSpaces.safeParse(reply?.value).data;
  if (served) return { ...served, source: 'helper', helper_available: true };
  const local = await readLocalSpaces();
  return { ...local, issues: [...local.issues, reply?.status === 401 ? 'helper_refused' : 'helper_unreachable'] };
}

/** Moves a window in the session that `source` describes. */
export async function moveWindow(paths: Paths, source: KdeSpaces['source'], id: string, index: number): Promise<void> {
  if (source === 'local') return moveLocalWindow(id, index);
  const body = { x11_window_id: id, desktop_index: index };
  const { status } = await requestJson(`${helperAddress(paths)}/move-window`, { body, timeoutMs: HELPER_TIMEOUT_MS });
  if (status !== 200) throw new Error(`the helper answered with HTTP ${status}`);
}
