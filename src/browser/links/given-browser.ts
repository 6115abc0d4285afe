import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf, messageOf, SurfError } from '../../base/errors.ts';
import { needsApproval, openLink, type Link, type LinkTimes } from './link.ts';

/** How long callers wait for the person to answer Chrome's dialog. The dialog itself stays for as long as they like. */
const PATIENCE_MS = 60_000;

/** Says when Chrome has opened its dialog, and when the person has answered it. */
export const approvalDialog = new EventEmitter<{ opened: [SurfError]; closed: [] }>().setMaxListeners(0);

const asking = (): SurfError =>
  new SurfError('browser_asking', 'Chrome is asking whether to allow remote debugging: press Allow in its dialog.');
const refused = (): SurfError =>
  new SurfError('browser_refused', "Remote debugging was refused in Chrome's dialog, and surf will not ask again.");

/**
 * The browser at `SURF_CDP_URL`. One whose port was opened in chrome://inspect shows a dialog for each connection, so
 * there is only ever one attempt to connect, and none after a refusal.
 */
export class GivenBrowser {
  /** The connection that Chrome is asking about, or that was allowed after its callers had left. */
  private request: { link: Promise<Link>; patience: Promise<void> } | undefined;
  private isRefused = false;

  constructor(
    private readonly address: string,
    private readonly times: LinkTimes,
    private readonly onTrouble: (trouble: SurfError | undefined) => void,
  ) {}

  /** Lets the next `open` ask again. Returns whether there was a refusal. */
  forgetRefusal(): boolean {
    const { isRefused } = this;
    this.isRefused = false;
    return isRefused;
  }

  async open(): Promise<Link> {
    try {
      if (!this.request && !(await needsApproval(this.address))) return await openLink(this.address, this.times);
      return await this.openWithApproval();
    } catch (error) {
      if (error instanceof SurfError) throw error;
      // The browser has been closed or its port switched off, and the refusal ends with that.
      this.isRefused = false;
      // A request that timed out says only that it was aborted: its cause has the reason.
      const cause = (error as Error).cause ?? error;
      const why = errnoOf(cause) === 'ECONNREFUSED' ? 'it is closed, or its debugging port is off' : messageOf(cause);
      const message = `No browser answers at ${this.address.replace(/\/\/[^/]*@/, '//')}: ${why}.`;
      throw new SurfError('browser_unreachable', message, { cause: error });
    }
  }

  private async openWithApproval(): Promise<Link> {
    if (this.isRefused) throw refused();
    this.request ??= { link: this.ask(), patience: sleep(PATIENCE_MS, undefined, { ref: false }) };
    const link = await Promise.race([this.request.link, this.request.patience]);
    if (!link) throw asking();
    this.request = undefined;
    return link.cdp.ended.aborted ? this.open() : link;
  }

  private ask(): Promise<Link> {
    const link = this.connect().catch((error: unknown) => {
      this.request = undefined;
      this.isRefused = messageOf(error).endsWith('403');
      throw this.isRefused ? refused() : error;
    });
    this.onTrouble(asking());
    approvalDialog.emit('opened', asking());
    const close = (): void => {
      this.onTrouble(this.isRefused ? refused() : undefined);
      approvalDialog.emit('closed');
    };
    link.then(close, close);
    return link;
  }

  private async connect(): Promise<Link> {
    // In this mode Chrome does not check the id that ends the path, so its DevToolsActivePort file is not needed.
    const url = new URL('/devtools/browser', this.address.replace(/^http/, 'ws'));
    const link = await openLink(url.href, this.times, { waitsForApproval: true });
    // Without that id, the browser's process tells one run from the next.
    const { processInfo } = await link.cdp.call('SystemInfo.getProcessInfo').catch((error: unknown) => {
      link.close();
      throw error;
    });
    return { ...link, run: `process-${processInfo.find(({ type }) => type === 'browser')?.id}` };
  }
}
