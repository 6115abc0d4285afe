import type { CdpClient } from './links/cdp-client.ts';
import type { Send } from './cdp-types.ts';

/** What stands in for `CdpPage` on a link that can only run scripts. */
export class ScriptedPage {
  private shown = '';
  private readonly send: Send;

  private constructor(cdp: CdpClient, sessionId: string, pageMs: number) {
    // The link has its own limit of `pageMs` on a load, and must be the one to report it.
    this.send = cdp.sender(sessionId, 3 * pageMs);
    cdp.listen((event) => event.method === 'Surf.url' && (this.shown = event.params.url));
  }

  static async connect(cdp: CdpClient, sessionId: string, pageMs: number): Promise<ScriptedPage> {
    const page = new ScriptedPage(cdp, sessionId, pageMs);
    page.shown = (await cdp.call('Target.getTargetInfo')).targetInfo.url;
    return page;
  }

  /** The address as of the last script. */
  url(): string {
    return this.shown;
  }

  /** Waits for the new document to start. */
  async goto(url: string): Promise<void> {
    const { errorText } = await this.send('Page.navigate', { url });
    if (errorText) throw new Error(errorText);
  }
}
