import { errors } from 'playwright-core';
import { shownUrl } from '../../browser/driven/aftermath.ts';
import { messageOf, SurfError } from '../../contract/errors.ts';
import type { ActionInput, ActionReport } from '../../contract/page/define.ts';
import type { navigate } from '../../contract/page/navigate.ts';
import { TimeoutError, within } from '../../home/time.ts';
import { addressOf } from '../targets/address.ts';
import { acting, type Act } from './acting.ts';
import type { PageCall, PageHandlers } from './context.ts';

/** A page that is still loading after this long is handed over as it is. */
const LOAD_MS = 8000;
const HUNG_MS = 1000;
const ERROR_PAGE_MS = 3000;

type Move = (options: { waitUntil: 'commit'; timeout: number }) => Promise<{ status(): number } | null>;

async function explain({ tab, timeoutMs }: PageCall, error: unknown, errorPage: Promise<unknown>): Promise<unknown> {
  const failed = (cause: string): SurfError => new SurfError('navigation_failed', `The page did not load: ${cause}.`);
  if (error instanceof errors.TimeoutError) {
    await tab.send('Page.stopLoading').catch(() => {});
    return failed(`no answer within ${timeoutMs / 1000} s`);
  }
  const cause = /net::\w+|Download is starting|interrupted by another navigation/.exec(messageOf(error))?.[0];
  // The browser's error page comes a moment later, and would interrupt the next command.
  if (cause?.startsWith('net::') && cause !== 'net::ERR_ABORTED') await errorPage;
  return cause ? failed(cause) : error;
}

/** A script that never ends would keep the next page of its site from loading too. */
async function stopIfHung({ tab }: PageCall): Promise<void> {
  await within(HUNG_MS, 'The page', tab.send('Runtime.evaluate', { expression: '0' })).catch((error: unknown) => {
    if (error instanceof TimeoutError) void tab.send('Runtime.terminateExecution').catch(() => {});
  });
}

async function moving(call: PageCall, input: ActionInput, did: string, move: Move): Promise<ActionReport> {
  const { page, tab, timeoutMs, signal } = call;
  const until = Date.now() + timeoutMs;
  await tab.answerDialog(false);
  await stopIfHung(call);
  const act: Act = async ({ tell, saw }) => {
    tell(did);
    const committed = page.waitForEvent('framenavigated', { timeout: ERROR_PAGE_MS, signal }).catch(() => {});
    const response = await move({ waitUntil: 'commit', timeout: timeoutMs }).catch(async (error: unknown) => {
      throw await explain(call, error, committed);
    });
    // Nothing loads within a document, or in one that comes back from the browser's cache.
    if (!response) return;
    if (response.status() >= 400) saw(`~ the site answered with status ${response.status()}`);
    const timeout = Math.max(1, Math.min(LOAD_MS, until - Date.now()));
    await page.waitForLoadState('load', { timeout }).catch(() => saw('~ the page is still loading'));
  };
  return acting(call, input, act, { frame: page.mainFrame(), leaves: true });
}

async function assertHistory({ tab }: PageCall, step: 1 | -1): Promise<void> {
  const { currentIndex, entries } = await tab.send('Page.getNavigationHistory');
  if (!entries[currentIndex + step])
    throw new SurfError('navigation_failed', `The tab has no ${step < 0 ? 'earlier' : 'later'} page.`);
}

export const navigateHandlers: PageHandlers<typeof navigate> = {
  go(input, call) {
    const url = addressOf(input.url);
    return moving(call, input, `Went to ${shownUrl(url)}.`, (options) => call.page.goto(url, options));
  },
  async back(input, call) {
    await assertHistory(call, -1);
    return moving(call, input, 'Went back.', (options) => call.page.goBack(options));
  },
  async forward(input, call) {
    await assertHistory(call, 1);
    return moving(call, input, 'Went forward.', (options) => call.page.goForward(options));
  },
  'tab.reload': (input, call) => moving(call, input, 'Reloaded.', (options) => call.page.reload(options)),
};
