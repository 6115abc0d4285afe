import type { Frame, Page } from 'playwright-core';
import { SurfError } from '../../src/base/errors.ts';
import { CREDENTIALS_HINT, WANTS_CREDENTIALS, wantsCredentials } from '../../src/base/http-auth.ts';
import type { ActionReport } from '../../src/contract/page/action.ts';
import { frameWantsPassword } from './frame-logins.ts';
import type { PageCall } from './page-call.ts';

const ERROR_PAGE_MS = 3000;

const showsErrorPage = (frame: Frame): boolean => !frame.isDetached() && frame.url().startsWith('chrome-error:');

/** The error for a page that did not load. `did` is the action that led there, unless that was only to go there. */
export function loadFailure(cause: string, did?: string): SurfError {
  const [opening, details] = did ? [`${did} Then the`, { may_have_acted: true }] : ['The', {}];
  if (wantsCredentials(cause))
    return new SurfError(
      'page_login',
      `${opening} page did not load: ${WANTS_CREDENTIALS}, and was given none that it knows.`,
      {
        hint: CREDENTIALS_HINT,
        details,
      },
    );
  const hint = did && 'The action was done, so do not simply repeat it. To return: surf back';
  return new SurfError('navigation_failed', `${opening} page did not load: ${cause}.`, { hint, details });
}

/** Watches for the frames that end on the browser's error page during an action. */
export class LoadWatch implements Disposable {
  private readonly navigated = new Set<Frame>();
  private readonly note = (frame: Frame): void => void this.navigated.add(frame);
  private readonly page: Page;
  private readonly start = Date.now();

  constructor(private readonly call: PageCall) {
    this.page = call.page.on('framenavigated', this.note);
  }

  [Symbol.dispose](): void {
    this.page.off('framenavigated', this.note);
  }

  /**
   * Throws if the tab or the action's own frame did not load. Gives a verdict if another frame wants a password, or has
   * visibly failed. A new page's failed frames do not count, since they are mostly blocked adverts.
   */
  async verdict(own: Frame, did: string): Promise<Pick<ActionReport, 'verdict' | 'reason'> | undefined> {
    const main = this.page.mainFrame();
    const failed = [...this.navigated].filter(showsErrorPage);
    const lost = failed.find((frame) => frame === main || frame === own);
    if (lost) throw loadFailure(await this.causeIn(lost), did);
    if (await frameWantsPassword(this.call.tab, this.start))
      return { verdict: 'needs_human', reason: `A frame did not load: ${WANTS_CREDENTIALS}. ${CREDENTIALS_HINT}` };
    for (const frame of this.navigated.has(main) ? [] : failed)
      if (await isShown(frame))
        return { verdict: 'uncertain', reason: `A frame did not load: ${await this.causeIn(frame)}.` };
    return undefined;
  }

  private async causeIn(frame: Frame): Promise<string> {
    await frame.waitForLoadState('load', { timeout: ERROR_PAGE_MS }).catch(() => {});
    return (await this.call.tab.script(frame, 'loadError').catch(() => {})) || 'the browser shows its error page';
  }
}

async function isShown(frame: Frame): Promise<boolean> {
  await using owner = await frame.frameElement().catch(() => undefined);
  const box = await owner?.boundingBox().catch(() => undefined);
  // A tracker's frame is a pixel large.
  return !!box && box.width > 1 && box.height > 1;
}
