import type { Frame } from 'playwright-core';
import { ActivityTracker, shownUrl } from '../../src/browser/sessions/activity-tracker.ts';
import { downloadsOf } from '../../src/browser/sessions/downloads.ts';
import type { Changes } from '../../src/browser/injected/tools/changes.ts';
import { messageOf } from '../../src/base/errors.ts';
import { failedRequestText, type ActionInput, type ActionReport } from '../../src/contract/page/action.ts';
import { downloadText, type DownloadInput } from '../../src/contract/page/downloads.ts';
import { TimeoutError, withTimeout } from '../../src/base/time.ts';
import { LoadWatch } from './load-failures.ts';
import { destinationOf, downloadsEnded, downloadsToReport, takeActionsDownload } from './downloads.ts';
import { failedRequestsOf } from './failed-requests.ts';
import type { PageCall } from './page-call.ts';

const SETTLE_MS = 2000;
/** Frameworks draw within the event's own task, so a page that has changed and asked for nothing is not waited for. */
const BRIEF_QUIET_MS = 4;
const ASKED_QUIET_MS = 100;
const PATIENCE_MS = 300;
const LAST_READ_MS = 1000;
const NOTHING: Changes = { lines: [], more: 0, accessBlock: null };

export const isBetweenDocuments = (error: unknown): boolean =>
  /context was destroyed|Cannot find context|frame (was|got) detached/i.test(messageOf(error));

/** Gives undefined, rather than an error, if the document that `work` calls has gone. */
export const unlessNavigated = <Value>(work: Promise<Value>): Promise<Value | undefined> =>
  work.catch((error: unknown) => (isBetweenDocuments(error) ? undefined : Promise.reject(error)));

async function settle(
  call: PageCall,
  input: ActionInput,
  frame: Frame,
  activity: ActivityTracker,
  hasSeenChange: boolean,
) {
  const { tab, signal } = call;
  const until = Date.now() + (input.settle ?? SETTLE_MS);
  const quietMs = input.settle === undefined ? BRIEF_QUIET_MS : ASKED_QUIET_MS;
  for (;;) {
    await activity.idle(until, signal);
    if (call.task.awaitsWrites) await activity.requests.writesAnswered(activity.startedAt + call.timeoutMs, signal);
    const { begun } = activity;
    const maxMs = Math.max(0, until - Date.now());
    const hasDownload = activity.expectsDownload || downloadsOf(tab).latest.length > 0;
    const patienceMs = hasSeenChange || hasDownload ? quietMs : (input.settle ?? PATIENCE_MS);
    const settled = unlessNavigated(tab.script(frame, 'waitForChanges', { quietMs, patienceMs, maxMs }));
    // The action has been done, so a page that is slow to answer must not make it fail.
    const changes = await withTimeout(maxMs + LAST_READ_MS, 'Reading the changes', settled).catch((error: unknown) =>
      error instanceof TimeoutError ? undefined : Promise.reject(error),
    );
    await downloadsEnded(call, until, activity.expectsDownload || !!changes?.asksDownload);
    if ((changes && activity.begun === begun) || Date.now() >= until || frame.isDetached()) return changes;
  }
}

export interface ActionLog {
  /** Says what is about to be done. It comes first, since a dialog can block the page before the action returns. */
  describe: (did: string) => void;
  /** Records a change that the action saw for itself. */
  noteChange: (change: string) => void;
  /** Resolves once the page's changes are being recorded. */
  recording?: Promise<void>;
}
export type Action = (log: ActionLog) => Promise<string | void>;

interface ActionOptions {
  /** The frame in which the action's effects are looked for. */
  frame?: Frame;
  /** The action replaces the document, so the old one need not be able to answer. */
  leaves?: boolean;
  /** The action aims while the recorder starts, and awaits `recording` itself before it acts. */
  aimsFirst?: boolean;
}

/** Runs an action, waits for its effects, and reports them with a verdict. `act` returns or describes what it did. */
export async function runAction(
  call: PageCall,
  input: ActionInput & DownloadInput,
  act: Action,
  { frame = call.frame, leaves = false, aimsFirst = false }: ActionOptions = {},
): Promise<ActionReport> {
  const { tab, page, signal, tabId, timeoutMs } = call;
  const from = page.url();
  const [destination, until] = [destinationOf(input), Date.now() + timeoutMs];
  const recordsForMs = timeoutMs + (input.settle ?? SETTLE_MS);
  const recording =
    input.diff && !leaves ? unlessNavigated(tab.script(frame, 'recordChanges', recordsForMs)) : undefined;
  if (aimsFirst) recording?.catch(() => {});
  else await recording;
  signal.throwIfAborted();

  using activity = new ActivityTracker(tab);
  using loads = new LoadWatch(call);
  let did = '';
  const seen: string[] = [];
  const actAndSettle = async (): Promise<Changes | undefined> => {
    did =
      (await act({ describe: (what) => (did = what), noteChange: (change) => seen.push(change), recording })) ?? did;
    return input.diff ? settle(call, input, frame, activity, leaves || seen.length > 0) : undefined;
  };
  const outcome = actAndSettle();
  const { lines, more, accessBlock } = (await tab.unlessDialog(outcome)) ?? NOTHING;
  // A dialog that the page opened by itself, before anything was done, is no result of ours.
  if (!did) await outcome;
  if (destination) await takeActionsDownload(call, activity, { destination, until, after: did });

  const { dialog } = tab;
  const url = shownUrl(page.url());
  const report = { did, verdict: null, reason: null, changes: [], more_changes: 0, url, dialog, tab_id: tabId };
  if (!input.diff && !destination) return report;
  const { own, earlier } = downloadsToReport(call);
  const downloads = own.length + earlier.length > 0 && { downloads: [...own, ...earlier] };
  seen.push(...own.map((download) => `+ ${downloadText(download)}`));
  if (!input.diff) return { ...report, ...downloads, changes: seen };
  const failedFrame = dialog ? undefined : await loads.verdict(frame, did);
  if (page.url() !== from || activity.navigated.has(tab.targetId)) seen.push(`~ the tab is at ${url}`);
  else if (frame.isDetached()) seen.push('- the frame');
  else if (activity.navigated.size > 0) seen.push('~ a frame has loaded');
  // A document that has come back from the browser's cache still has what was seen before it left.
  const changes = [...seen, ...activity.notes, ...(leaves || activity.navigated.has(tab.targetId) ? [] : lines)];
  if (dialog?.type === 'beforeunload')
    return { ...report, verdict: 'uncertain', reason: 'The page asks before it is left.' };
  const { failures, isDecisive } = failedRequestsOf(tab, activity);
  const failureTexts = failures.map(failedRequestText);
  const hasLostDownload = own.some(({ state }) => state === 'failed');
  const failure = isDecisive ? `${failureTexts[0]}.` : hasLostDownload ? 'The download failed.' : null;
  const verdict = accessBlock ?? failedFrame ?? verdictOn(changes.length > 0 || !!dialog, failure, activity);
  return {
    ...report,
    ...verdict,
    changes: [
      ...failureTexts.filter((text) => verdict.reason !== `${text}.`).map((text) => `~ ${text}`),
      ...changes,
      ...earlier.map((download) => `~ from before, ${downloadText(download)}`),
    ],
    more_changes: more,
    ...(failures.length > 0 && { failed_requests: failures }),
    ...downloads,
  };
}

function verdictOn(
  hasChanged: boolean,
  failure: string | null,
  activity: ActivityTracker,
): Pick<ActionReport, 'verdict' | 'reason'> {
  if (activity.isLimited) return { verdict: 'blocked', reason: 'The site answered with a rate limit (429).' };
  if (failure) return { verdict: 'failed', reason: failure };
  const loading = activity.isLoading ? 'The page is still loading.' : null;
  if (hasChanged) return { verdict: 'succeeded', reason: loading };
  const sent = activity.begun > 0 ? ', though a request was sent' : '';
  return { verdict: 'uncertain', reason: loading ?? `Nothing was seen to change${sent}.` };
}
