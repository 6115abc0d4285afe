import { redactUrl } from '../../base/secrets/redact.ts';
import type { CdpEvent } from '../cdp-types.ts';
import { poll } from '../../base/poll.ts';
import { Wakeup } from '../../base/time.ts';
import { perTab, type CommandTab } from './command-tab.ts';
import { FailedRequests } from './failed-requests.ts';

const OK = 200;
const TOO_MANY_REQUESTS = 429;
const MAX_URL_CHARS = 500;

export const shownUrl = (url: string): string => redactUrl(url).slice(0, MAX_URL_CHARS);

const lastActionOf = perTab(() => ({ endedAt: 0 }));

/** Tracks the loads and requests that begin in a tab from now on. */
export class ActivityTracker implements Disposable {
  /** The frames that have a new document. */
  readonly navigated = new Set<string>();
  /** What happened beside the document, in words. */
  readonly notes = new Set<string>();
  /** How many loads and requests have begun. */
  begun = 0;
  isLimited = false;
  /** A navigation was answered and then given up, as one is that turns into a download. */
  expectsDownload = false;
  readonly requests: FailedRequests;
  readonly startedAt = Date.now();
  /** When the tab's previous action ended. */
  readonly quietSince: number;
  private readonly stopListening: () => void;
  private readonly pending = new Set<string>();
  private readonly answeredDocuments = new Set<string>();
  private readonly wakeup = new Wakeup();

  constructor(private readonly tab: CommandTab) {
    this.requests = new FailedRequests(tab.targetId);
    this.quietSince = lastActionOf(tab).endedAt;
    this.stopListening = tab.listen((event) => {
      this.requests.note(event);
      this.note(event);
    });
  }

  [Symbol.dispose](): void {
    this.stopListening();
    lastActionOf(this.tab).endedAt = Date.now();
  }

  get isLoading(): boolean {
    return this.pending.has(this.tab.targetId);
  }

  /** Waits until no load or request is under way, or until `time`. */
  async idle(time: number, signal: AbortSignal): Promise<void> {
    const timeoutMs = time - Date.now();
    await poll(() => this.pending.size === 0, { timeoutMs, intervalMs: timeoutMs, wakeup: this.wakeup, signal });
  }

  private note({ method, params, sessionId }: CdpEvent): void {
    switch (method) {
      case 'Page.frameRequestedNavigation':
        return params.disposition === 'currentTab' ? this.begin(params.frameId) : this.noteTab(params.url);
      case 'Page.frameStartedLoading':
        return this.begin(params.frameId);
      case 'Network.requestWillBeSent':
        return params.type === 'XHR' || params.type === 'Fetch' ? this.begin(params.requestId) : undefined;
      case 'Network.responseReceived':
        if (params.type === 'Document' && params.response.status === OK) this.answeredDocuments.add(params.requestId);
        this.isLimited ||=
          params.response.status === TOO_MANY_REQUESTS &&
          (params.type === 'Document' || this.pending.has(params.requestId));
        return;
      case 'Page.frameNavigated':
        this.answeredDocuments.delete(params.frame.loaderId);
        return void this.navigated.add(params.frame.id);
      case 'Page.domContentEventFired':
        return sessionId === this.tab.sessionId ? this.end(this.tab.targetId) : undefined;
      case 'Page.frameStoppedLoading':
      case 'Page.frameDetached':
        return this.end(params.frameId);
      case 'Network.loadingFailed':
        this.expectsDownload ||= !!params.canceled && this.answeredDocuments.has(params.requestId);
        return this.end(params.requestId);
      case 'Network.loadingFinished':
        return this.end(params.requestId);
      case 'Page.windowOpen':
        return this.noteTab(params.url);
    }
  }

  private noteTab(url: string): void {
    this.notes.add(`+ a new tab at ${shownUrl(url)}`);
  }

  private begin(id: string): void {
    this.begun++;
    this.pending.add(id);
  }

  private end(id: string): void {
    if (this.pending.delete(id)) this.wakeup.ring();
  }
}
