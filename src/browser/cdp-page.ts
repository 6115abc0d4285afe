import { poll } from '../base/poll.ts';
import { TimeoutError, Wakeup } from '../base/time.ts';
import type { CdpEvent, Send } from './cdp-types.ts';
import type { Point } from './injected/dom/hit-test.ts';
import type { CdpClient } from './links/cdp-client.ts';

const CHECK_MS = 500;
const ENTER = { key: 'Enter', code: 'Enter', windowsVirtualKeyCode: 13 };

/** Clicks at a point. Only the release has the `modifiers`, which Playwright cannot do without pressing their keys. */
export async function leftClick(send: Send, point: Point, modifiers = 0): Promise<void> {
  const left = { ...point, button: 'left', clickCount: 1 } as const;
  await Promise.all([
    send('Input.dispatchMouseEvent', { ...point, type: 'mouseMoved' }),
    send('Input.dispatchMouseEvent', { ...left, type: 'mousePressed', buttons: 1, force: 0.5 }),
    send('Input.dispatchMouseEvent', { ...left, type: 'mouseReleased', buttons: 0, modifiers }),
  ]);
}

/** The little that every round does with its page. Connecting Playwright for that would add a tenth to a round's work. */
export class CdpPage {
  private shown: string | undefined;
  /** The loads that have committed since our own began. */
  private readonly committed = new Set<string>();
  private readonly navigated = new Wakeup();
  private readonly send: Send;

  private constructor(
    private readonly cdp: CdpClient,
    private readonly target: { targetId: string; sessionId: string },
    private readonly pageMs: number,
    private readonly onNavigated: () => void,
  ) {
    this.send = cdp.sender(target.sessionId);
    cdp.listen((event) => event.sessionId === target.sessionId && this.receive(event));
    cdp.ended.addEventListener('abort', this.navigated.ring);
  }

  static async connect(
    cdp: CdpClient,
    target: { targetId: string; sessionId: string },
    pageMs: number,
    onNavigated: () => void,
  ): Promise<CdpPage> {
    const page = new CdpPage(cdp, target, pageMs, onNavigated);
    const [, { frameTree }] = await Promise.all([
      page.send('Page.enable'),
      page.send('Page.getFrameTree'),
      page.send('Runtime.enable'),
      page.send('Inspector.enable'),
    ]);
    // A tab whose first load has yet to commit has no address.
    const { url, urlFragment = '' } = frameTree.frame;
    if (URL.canParse(url)) page.shown ??= url + urlFragment;
    await page.waitUntil(() => page.shown !== undefined);
    return page;
  }

  url(): string {
    return this.shown!;
  }

  /** Loads a page, and waits until its document has replaced the last. Throws Chrome's name for a failure. */
  async goto(url: string): Promise<void> {
    this.committed.clear();
    try {
      const { errorText, loaderId } = await this.send('Page.navigate', { url });
      if (errorText) throw new Error(errorText);
      if (loaderId) await this.waitUntil(() => this.committed.has(loaderId));
    } catch (error) {
      throw error instanceof TimeoutError ? new Error('net::ERR_TIMED_OUT') : error;
    }
  }

  click(point: Point): Promise<void> {
    return leftClick(this.send, point);
  }

  async pressEnter(): Promise<void> {
    await this.send('Input.dispatchKeyEvent', { ...ENTER, type: 'keyDown', text: '\r', unmodifiedText: '\r' });
    await this.send('Input.dispatchKeyEvent', { ...ENTER, type: 'keyUp' });
  }

  private receive({ method, params }: CdpEvent): void {
    const { targetId } = this.target;
    if (method === 'Page.frameNavigated' && !params.frame.parentId) {
      this.shown = params.frame.url + (params.frame.urlFragment ?? '');
      this.committed.add(params.frame.loaderId);
    } else if (method === 'Page.navigatedWithinDocument' && params.frameId === targetId) this.shown = params.url;
    else return;
    this.navigated.ring();
    this.onNavigated();
  }

  private async waitUntil(holds: () => boolean): Promise<void> {
    const { cdp, pageMs, navigated } = this;
    await poll(() => cdp.ended.aborted || holds(), { timeoutMs: pageMs, intervalMs: CHECK_MS, wakeup: navigated });
    if (holds()) return;
    throw cdp.ended.aborted ? new Error(String(cdp.ended.reason)) : new TimeoutError('The page did not begin to load.');
  }
}
