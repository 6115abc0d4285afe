import { errors } from 'playwright-core';
import { shownUrl } from '../../../src/browser/sessions/activity-tracker.ts';
import { routesOf } from '../../../src/browser/sessions/inspect/routes.ts';
import { unfreezePage } from '../../../src/browser/sessions/unfreeze.ts';
import { messageOf, SurfError } from '../../../src/base/errors.ts';
import type { ActionInput, ActionReport } from '../../../src/contract/page/action.ts';
import type { navigateCommands } from '../../../src/contract/page/navigate.ts';
import { addressOf } from '../../../src/engine/tabs/url.ts';
import { runAction, type Action } from '../run-action.ts';
import { loadFailure } from '../load-failures.ts';
import type { PageCall, PageHandlers } from '../page-call.ts';

/** A page that is still loading after this long is handed over as it is. */
const LOAD_MS = 8000;
const ERROR_PAGE_MS = 3000;

type Move = (options: { waitUntil: 'commit'; timeout: number }) => Promise<{ status(): number } | null>;

async function explain({ tab, timeoutMs }: PageCall, error: unknown, errorPage: Promise<unknown>): Promise<unknown> {
  if (error instanceof errors.TimeoutError) {
    await tab.send('Page.stopLoading').catch(() => {});
    return loadFailure(`no answer within ${timeoutMs / 1000} s`);
  }
  const cause = /net::\w+|interrupted by another navigation/.exec(messageOf(error))?.[0];
  // The browser's error page comes a moment later, and would interrupt the next command.
  if (cause?.startsWith('net::') && cause !== 'net::ERR_ABORTED') await errorPage;
  return cause ? loadFailure(cause) : error;
}

async function runNavigation(call: PageCall, input: ActionInput, did: string, move: Move): Promise<ActionReport> {
  const { page, timeoutMs, signal } = call;
  const until = Date.now() + timeoutMs;
  const act: Action = async ({ describe, noteChange }) => {
    signal.throwIfAborted();
    describe(did);
    const committed = page.waitForEvent('framenavigated', { timeout: ERROR_PAGE_MS, signal }).catch(() => {});
    const response = await move({ waitUntil: 'commit', timeout: timeoutMs }).catch(async (error: unknown) => {
      if (messageOf(error).includes('Download is starting')) return null;
      throw await explain(call, error, committed);
    });
    // Nothing loads for a download, within a document, or in one that comes back from the browser's cache.
    if (!response) return;
    const timeout = Math.max(1, Math.min(LOAD_MS, until - Date.now()));
    await page.waitForLoadState('load', { timeout }).catch(() => noteChange('~ the page is still loading'));
  };
  return runAction(call, input, act, { frame: page.mainFrame(), leaves: true });
}

async function prepareStep(call: PageCall, step: 1 | -1): Promise<void> {
  const { currentIndex, entries } = await call.tab.send('Page.getNavigationHistory');
  if (!entries[currentIndex + step])
    throw new SurfError('navigation_failed', `The tab has no ${step < 0 ? 'earlier' : 'later'} page.`);
  await unfreezePage(call.tab);
}

export const navigateHandlers: PageHandlers<typeof navigateCommands> = {
  async go(input, call) {
    const url = addressOf(input.url);
    const { cutShortFrom, page } = call;
    // Loading the page again would only bring the other extension's frame back.
    if (cutShortFrom !== undefined && (page.url() !== cutShortFrom || page.url() === url))
      return runNavigation(call, input, `Went to ${shownUrl(url)}.`, async () => {
        await page.waitForLoadState('load', { timeout: LOAD_MS }).catch(() => {});
        return null;
      });
    // A blank page gets another process.
    if (!(await unfreezePage(call.tab))) await call.page.goto('about:blank', { waitUntil: 'commit' });
    const routes = routesOf(call.tab);
    return runNavigation(call, input, `Went to ${shownUrl(url)}.`, (options) => {
      routes.goingTo = url;
      return page.goto(url, options).finally(() => (routes.goingTo = undefined));
    });
  },
  async back(input, call) {
    await prepareStep(call, -1);
    return runNavigation(call, input, 'Went back.', (options) => call.page.goBack(options));
  },
  async forward(input, call) {
    await prepareStep(call, 1);
    return runNavigation(call, input, 'Went forward.', (options) => call.page.goForward(options));
  },
  async 'tab.reload'(input, call) {
    await unfreezePage(call.tab);
    return runNavigation(call, input, 'Reloaded.', (options) => call.page.reload(options));
  },
};
