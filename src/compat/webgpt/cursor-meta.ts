import type { StoredRound } from '../../contract/rounds/file-formats.ts';
import type { Options } from './options.ts';
import type { Verdict } from './verdict.ts';

/** Rewrites advice that was worded for Chrome's tabs and WebGPT's commands. */
export function inCursorTerms(text: string, viewId: string | null | undefined, roundId = 'ID'): string {
  return text
    .replaceAll(/\b(tab) \d{9}\b/gi, (whole, word: string) => (viewId ? `${word} ${viewId}` : whole))
    .replaceAll(/: \d{9}(, \d{9})+/g, '')
    .replaceAll(/surf (tab\.list|webgpt\.preflight)/g, 'surf cursor-browser.tab.list')
    .replaceAll(/surf webgpt\.recover .* --finalize/g, `surf recover ${roundId}`)
    .replaceAll(/Run `surf login \w+`/g, "Sign in in Cursor's browser")
    .replaceAll('--tab-id', '--view-id')
    .replaceAll(', or open one with --create-tab', '');
}

/** What the meta of `cursor-browser.submit` has beside WebGPT's fields, or in their place. */
export function cursorFields({ cursor }: Options, verdict: Verdict, stored?: StoredRound) {
  if (!cursor) return undefined;
  const viewId = stored?.round.request.tab?.targetId ?? cursor.viewId;
  return {
    status: verdict.failure ? 'failed' : 'completed',
    agent_diagnosis: inCursorTerms(verdict.agent_diagnosis, viewId),
    agent_action: inCursorTerms(verdict.agent_action, viewId, stored?.round.id),
    backend: 'cursor-browser',
    requested_view_id: viewId,
    controlled_view_id: stored?.round.tabVerified ? viewId : null,
    requested_tab_id: null,
    controlled_tab_id: null,
    // The original tool names the elements that it used, from a snapshot. surf takes none.
    textbox_ref: null,
    send_ref: null,
  } as const;
}
