import { shownUrl } from '../../../src/browser/sessions/activity-tracker.ts';
import { perTab } from '../../../src/browser/sessions/command-tab.ts';
import { matchesPattern } from '../../../src/browser/sessions/inspect/routes.ts';
import { failureOf, SurfError } from '../../../src/base/errors.ts';
import { poll } from '../../../src/base/poll.ts';
import type { WaitResult, waitCommands } from '../../../src/contract/page/waits.ts';
import { runAction, unlessNavigated, type Action } from '../run-action.ts';
import type { PageCall, PageHandlers } from '../page-call.ts';
import { pdfSays } from '../documents.ts';
import { destinationOf, takeDownload } from '../downloads.ts';
import { locate } from '../element.ts';

const POLL_MS = 50;
const PIXELS_POLL_MS = 200;
/** A person who has paused for this long has finished. */
const PERSON_PAUSE_MS = 2000;
const PERSON_POLL_MS = 200;
const BANNER = 'Your turn: an agent is waiting for you in this tab.';
const BANNER_MS = 3000;

/** The requests under way in a tab, and when one last began or ended. */
export const requestsOf = perTab((tab) => {
  const requests = { open: new Map<string, string | undefined>(), changedAt: Date.now() };
  /** Chrome never ends the requests of a document that has gone. With no frame, every frame's are forgotten. */
  const forget = (frameId: string | undefined, newDocumentId?: string): void => {
    for (const [id, frame] of requests.open)
      if ((!frameId || frame === frameId) && id !== newDocumentId) requests.open.delete(id);
  };
  tab.listen(({ method, params }) => {
    if (method === 'Page.frameNavigated')
      forget(params.frame.parentId ? params.frame.id : undefined, params.frame.loaderId);
    else if (method === 'Page.frameDetached') forget(params.frameId);
    else if (method === 'Network.requestWillBeSent' && params.type !== 'EventSource' && params.type !== 'Media')
      requests.open.set(params.requestId, params.frameId);
    else if (method === 'Network.loadingFinished' || method === 'Network.loadingFailed')
      requests.open.delete(params.requestId);
    else return;
    requests.changedAt = Date.now();
  });
  return requests;
});

/** Polls `isMet` until it is true, through any change of document. */
async function waitUntil(
  { signal, timeoutMs, page }: PageCall,
  wanted: string,
  isMet: (leftMs: number) => Promise<boolean> | boolean,
  pollMs = POLL_MS,
): Promise<WaitResult> {
  const start = Date.now();
  const options = { timeoutMs, intervalMs: pollMs, signal };
  if (await poll((leftMs) => unlessNavigated(Promise.resolve(isMet(leftMs))), options))
    return { saw: `${wanted[0]!.toUpperCase()}${wanted.slice(1)}.`, waited_ms: Date.now() - start };
  const message = `Waited ${timeoutMs / 1000} s in vain until ${wanted}. The tab is at ${shownUrl(page.url())}`;
  throw new SurfError('page_timeout', message);
}

export const waitHandlers: PageHandlers<typeof waitCommands> = {
  async 'wait.element'(input, call) {
    const { frame, query } = await locate(call, input);
    const count = (): Promise<number> =>
      call.tab
        .script(frame, 'countShown', query)
        .catch((error: unknown) => (input.gone && failureOf(error).code === 'stale_ref' ? 0 : Promise.reject(error)));
    const wanted = `the element ${Object.values(query)[0]} is ${input.gone ? 'gone' : 'shown'}`;
    return waitUntil(call, wanted, async () => ((await count()) === 0) === input.gone);
  },

  'wait.text'({ text, gone }, call) {
    const wanted = `the page ${gone ? 'no longer ' : ''}shows "${text.trim()}"`;
    const isShown = async (): Promise<boolean> =>
      (await call.tab.script(call.frame, 'showsText', text)) || pdfSays(call, text);
    return waitUntil(call, wanted, async () => (await isShown()) !== gone);
  },

  'wait.url': ({ pattern }, call) =>
    waitUntil(call, `the address matches ${pattern}`, () => matchesPattern(call.page.url(), pattern)),

  'wait.load': (_, call) => waitUntil(call, 'the page has loaded', () => call.tab.script(call.frame, 'isLoaded')),

  'wait.dom': ({ stable }, call) =>
    waitUntil(call, `the document has been still for ${stable} ms`, (leftMs) =>
      call.tab.script(call.frame, 'waitForStableDom', stable, leftMs),
    ),

  'wait.network'({ stable }, call) {
    const requests = requestsOf(call.tab);
    const isIdle = (): boolean => requests.open.size === 0 && Date.now() - requests.changedAt >= stable;
    return waitUntil(call, 'the network is idle', isIdle);
  },

  async 'wait.pixels'(_, call) {
    const picture = async (): Promise<string> =>
      (await call.tab.send('Page.captureScreenshot', { optimizeForSpeed: true })).data;
    const first = await picture();
    return waitUntil(call, 'the viewport has changed', async () => (await picture()) !== first, PIXELS_POLL_MS);
  },

  'wait.download': (input, call) =>
    takeDownload(call, { destination: destinationOf(input), until: Date.now() + call.timeoutMs }),

  async 'wait.human'(input, call) {
    const { tab, page } = call;
    const [main, start] = [page.mainFrame(), Date.now()];
    let hasLeft = false;
    const noteLeaving = (): boolean => (hasLeft = true);
    page.on('domcontentloaded', noteLeaving);
    // Each frame is asked, since a check is usually in one. None is waited for.
    let actedAt = 0;
    const readLastInput = (): void => {
      for (const frame of page.frames()) {
        const note = (ms: number | null): number => (actedAt = Math.max(actedAt, ms === null ? 0 : Date.now() - ms));
        void tab.script(frame, 'msSinceInput').then(note, () => {});
      }
    };
    const hasActed = async (): Promise<boolean> => {
      if (hasLeft) return true;
      readLastInput();
      await tab.script(main, 'showBanner', BANNER, BANNER_MS);
      return actedAt > start && Date.now() - actedAt >= PERSON_PAUSE_MS;
    };
    const handOver: Action = async ({ describe }) => {
      await waitUntil(call, 'the person has acted', hasActed, PERSON_POLL_MS);
      describe('The person has acted.');
    };
    try {
      await tab.script(main, 'msSinceInput');
      await tab.script(main, 'showBanner', BANNER, BANNER_MS);
      return await runAction(call, input, handOver, { frame: main });
    } finally {
      page.off('domcontentloaded', noteLeaving);
      if (!hasLeft) void tab.script(main, 'showBanner', BANNER, 0).catch(() => {});
    }
  },
};
